import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { version } from '../../package.json';
import { UNDER_WINE } from '../support/launch';
import { call, contentOf, DONE, escaped, inOrder, sampleFile, writer } from '../support/replies';
import { holdfastBin, test } from '../support/sandbox';

const FILE = sampleFile(6_000);
const CUT = escaped({ path: 'a.py', content: FILE }).slice(0, 3_000);
const cutWrite = { calls: [{ name: 'write_file', args: CUT }], finish: 'length' };

/** Under Wine there is no shell, no ripgrep and no signal, and Linux's Node sees another workspace. */
const withPosixTools = test.skipIf(UNDER_WINE);

test.for([
  [{ approve: 'some' }, '--approve takes none, edits, auto, all'],
  [{ 'max-resumes': 'many' }, '--max-resumes takes a whole number'],
  [{ 'idle-timeout': 0 }, '--idle-timeout'],
  [{ provider: 'nope' }, 'nope'],
  [{ model: undefined }, '--model'],
  [{ prompt: '' }, 'prompt'],
  [{ colour: true }, '--colour'],
] as const)('bad usage is named: %j', async ([flags, named], { box }) => {
  await box.serve(() => DONE);
  expect(await box.run({ ...flags, exit: 2 })).toContain(named);
});

test.for([
  ['ask', []],
  ['discard', []],
  ['keep', ['a.py']],
] as const)('--on-cutoff %s ends with exit code 3', async ([choice, files], { box }) => {
  await box.serve(inOrder([cutWrite]));
  await box.run({ 'on-cutoff': choice, exit: 3 });
  expect(box.list()).toEqual(files);
});

test('a waiting draft can be kept later without naming a model', async ({ box }) => {
  await box.serve(inOrder([cutWrite]));
  await box.run({ 'on-cutoff': 'ask', exit: 3 });
  await box.run({ last: true, prompt: '', model: undefined, 'on-cutoff': 'keep', exit: 3 });
  box.expectFile('a.py', contentOf(CUT));
});

test('the resume limit holds across runs until the user types again', async ({ box }) => {
  const turns = await box.serve(writer('a.py', FILE, { room: () => 1_000 }));
  expect(await box.run({ 'max-resumes': 2, exit: 3 })).toContain('limit of 2 resumes');
  await box.run({ last: true, prompt: '', 'max-resumes': 2, exit: 3 });
  expect(turns.length).toBe(3);
  await box.run({ last: true, prompt: 'Go on.', 'max-resumes': 20 });
  box.expectFile('a.py', FILE);
});

test('two resumes that add nothing stop a model that starts over for ever', async ({ box }) => {
  const turns = await box.serve(() => cutWrite);
  expect(await box.run({ exit: 3 })).toContain('added nothing');
  expect(turns.length).toBe(3);
});

withPosixTools('SIGINT exits with 130, ends a running command, and the session goes on', async ({ box }) => {
  const onSent = () =>
    void expect
      .poll(box.list)
      .toContain('started')
      .then(() => box.child.kill('SIGINT'));
  const turns = await box.serve(inOrder([{ ...call('run_command', { command: 'touch started; sleep 60' }), onSent }]));
  await box.run({ exit: 130 });
  await box.run({ last: true });
  expect(turns[1].told).toContain('Stopped by the user');
});

test('--json prints nothing but events', async ({ box }) => {
  await box.serve(inOrder([{ text: 'Writing.', ...call('write_file', { path: 'a', content: 'x' }) }, cutWrite]));
  const lines = (await box.run({ json: true, 'on-cutoff': 'ask', exit: 3 })).trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { type: 'session', id: expect.any(String) },
    { type: 'text', text: 'Writing.' },
    { type: 'reply', ending: { kind: 'normal' }, usage: { output: expect.any(Number) } },
    { type: 'call', name: 'write_file', status: 'done', arguments: '{"path":"a","content":"x"}' },
    { type: 'reply', ending: { kind: 'outOfRoom', cause: 'output' } },
    { type: 'call', status: 'incomplete' },
    { type: 'receipt', files: [{ path: 'a', added: 1, removed: 0 }], ranAfterLastEdit: false },
    { type: 'draft', path: 'a.py', characters: contentOf(CUT).length },
    { type: 'end', exitCode: 3 },
  ]);
});

withPosixTools('a prompt comes from standard input, and its session is listed', async ({ box }) => {
  const turns = await box.serve(() => DONE);
  await box.run({ prompt: '', input: '\ufeffPiped words.\n' });
  await box.run({ prompt: '-', last: true, input: 'More.' });
  expect(turns.map(({ told }) => told)).toEqual(['Piped words.', 'More.']);
  const options = { cwd: box.workspace, env: { HOLDFAST_HOME: box.home }, encoding: 'utf8' } as const;
  const holdfast = (...words: string[]) => execFileSync(process.execPath, [holdfastBin(), ...words], options);
  const { id, title } = JSON.parse(holdfast('sessions', '--json'));
  expect([title, holdfast('sessions', 'more')]).toEqual(['Piped words.', expect.stringContaining(id)]);
  expect(holdfast('--version')).toBe(`${version}\n`);
});

withPosixTools('a command cannot print the key that Holdfast uses', async ({ box }) => {
  const turns = await box.serve(inOrder([call('run_command', { command: 'env' })]));
  await box.run({ provider: 'DeepSeek', env: { DEEPSEEK_API_KEY: ' dummy-key ' } });
  expect(turns[0].headers.authorization).toBe('Bearer dummy-key');
  expect(turns[1].told).toContain('PATH=');
  expect(turns[1].told).not.toContain('dummy-key');
});

test.for(['/plan add a login page', '/new /plan add a login page'])(
  '"%s" sends its text and writes nothing',
  async (prompt, { box }) => {
    const turns = await box.serve(inOrder([call('write_file', { path: 'login.html', content: 'text' })]));
    await box.run({ prompt });
    expect([turns[0].told, turns.length, box.list()]).toEqual(['add a login page', 2, []]);
  },
);

withPosixTools('a mistyped mention is reported, with the near name', async ({ box }) => {
  box.write('parser.ts', '');
  await box.serve(() => DONE);
  expect(await box.run({ prompt: 'See @parsr.ts' })).toMatch(/@parsr\.ts was not attached.*Did you mean @parser\.ts/);
});

test('a slash command that only the editor has is refused by name, unless a prompt file has that name', async ({
  box,
}) => {
  const turns = await box.serve(() => DONE);
  expect(await box.run({ prompt: '/plan', exit: 1, asks: false })).toContain('/plan works only in the editor');
  expect(turns).toEqual([]);
  box.write('.holdfast/prompts/plan.md', 'Make a plan.');
  await box.run({ prompt: '/plan' });
  expect(turns[0].told).toContain('Make a plan.');
});
