import { mkdirSync } from 'node:fs';
import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { call, contentOf, DONE, escaped, inOrder, once, sampleFile, writer } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';

const FILE = sampleFile(3_000);
const CUT = escaped({ path: 'a.py', content: FILE }).slice(0, 2_000);
const DRAFT = contentOf(CUT);
const cut = (name: string, args: string) => ({ calls: [{ name, args }], finish: 'length' });
const cutWrite = cut('write_file', CUT);
const rest = (turn) => call('continue_file', { path: 'a.py', content: FILE.slice(FILE.indexOf(turn.anchor)) });

test('cut at every offset: never offered or run, salvaged as an exact prefix, and the next request is valid', async ({
  box,
}) => {
  const content = 'é "q" \\ 😀\n\tend\n';
  const args = escaped({ path: 'src/a.py', content });
  await box.serve(() => DONE);
  for (let at = 0; at <= args.length; at++) {
    box.model.setScript(inOrder([cut('write_file', args.slice(0, at))]));
    const user = startAgent(box, { settings: { approve: 'ask' } });
    await user.send();
    const salvaged = user.session().drafts[0]?.text ?? '';
    expect(salvaged).toBe(contentOf(args.slice(0, at)).replace(/\ud83d$/, ''));
    expect(await user.send('Next.')).toBe('finished');
    expect([user.asked, box.list(), box.model.faults]).toEqual([[], [], []]);
  }
});

test.for([
  [{ finish: 'length' }, 'output limit'],
  [{ end: 'drop' }, 'connection dropped'],
  [{ end: 'eof' }, 'stream ended'],
  [{ end: 'error' }, 'upstream failed'],
  [{ finish: 'tool_calls' }, 'middle of the call'],
] as const)('the user and the model are told the true cause of %j', async ([ending, cause], { box }) => {
  const turns = await box.serve(writer('a.py', FILE, { room: once(2_000), cut: ending }));
  const user = startAgent(box);
  expect(await user.send()).toBe('cut');
  expect(user.session().drafts[0].reason).toContain(cause);
  expect(await user.choose('continue')).toBe('finished');
  expect(turns[1].told).toContain(cause);
  box.expectFile('a.py', FILE);
});

test('a cut in prose names its cause and offers to go on, once', async ({ box }) => {
  const turns = await box.serve(inOrder([{ text: 'First half', finish: 'length' }]));
  const user = startAgent(box);
  await user.send();
  const offer = user.session().history.at(-1);
  expect(offer).toMatchObject({ offer: 'goOn', forUser: expect.stringContaining('output limit') });
  await Promise.all([1, 2].map(() => user.conversation.handle({ type: 'goOn', noteId: offer.id })));
  expect(turns.map(({ told }) => /output limit.*Go on/s.test(told))).toEqual([false, true]);
});

test.for([{ text: ' ' }, { reasoning: 'Only thoughts.' }])(
  'a second empty reply is reported: %j',
  async (reply, { box }) => {
    await box.serve(inOrder([reply, reply]));
    const user = startAgent(box);
    expect(await user.send()).toBe('failed');
    expect(user.notes()).toEqual([expect.stringContaining('once more'), 'The model sent an empty reply.']);
    expect(await user.send()).toBe('finished');
  },
);

test('a second click on Continue, and a click on an outdated dialog, do nothing', async ({ box }) => {
  const turns = await box.serve(writer('a.py', FILE, { room: () => 900 }));
  const user = startAgent(box);
  await user.send();
  await Promise.all([user.choose('continue'), user.choose('continue'), user.choose('discard')]);
  expect([turns.length, user.session().drafts.length]).toEqual([2, 1]);
});

test('after other turns, Continue shows the anchor again', async ({ box }) => {
  await box.serve(inOrder([cutWrite, DONE, rest]));
  const user = startAgent(box);
  await user.send();
  await user.send('A question in between.');
  await user.choose('continue');
  box.expectFile('a.py', FILE);
});

test('a draft outlives Stop as it was, and Reject and a failed write with all that arrived', async ({ box }) => {
  const user = startAgent(box, { settings: { approve: 'ask' } });
  const stopped = (turn) => ({
    ...rest(turn),
    end: 'hang',
    onSent: () => void user.conversation.handle({ type: 'stop' }),
  });
  await box.serve(inOrder([cutWrite, stopped, rest, DONE, rest, DONE, rest]));
  await user.send();
  expect(await user.choose('continue')).toBe('stopped');
  expect(user.session().drafts).toMatchObject([{ text: DRAFT, reason: expect.stringContaining('stopped') }]);
  await user.choose('continue');
  expect(user.session().drafts).toMatchObject([{ text: FILE, reason: expect.stringContaining('rejected') }]);

  const { host } = user.conversation;
  const realWrite = host.write;
  user.settings.approve = 'all';
  host.write = async () => ({ ok: false, error: 'the disk is full (ENOSPC)' });
  await user.choose('continue');
  expect(user.session().drafts).toMatchObject([{ text: FILE, reason: expect.stringContaining('ENOSPC') }]);
  host.write = realWrite;
  await user.choose('continue');
  box.expectFile('a.py', FILE);
  expect(user.session().drafts).toEqual([]);
});

test('no tokens are spent on a draft whose target cannot take it', async ({ box }) => {
  const turns = await box.serve(inOrder([cutWrite]));
  const user = startAgent(box);
  await user.send();
  mkdirSync(box.path('a.py'));
  await user.choose('continue');
  expect([turns.length, user.session().drafts[0].reason]).toEqual([1, expect.stringContaining('is a folder')]);
});

test('a target that appeared since the cut is pointed out once, and then must be read', async ({ box }) => {
  const turns = await box.serve(inOrder([cutWrite, rest]));
  const user = startAgent(box);
  await user.send();
  box.write('a.py', 'mine\n');
  await user.choose('continue');
  expect([turns.length, user.session().drafts[0].reason]).toEqual([1, expect.stringContaining('has changed')]);
  await user.choose('continue');
  expect(turns[1].told).toContain('First read a.py');
  box.expectFile('a.py', 'mine\n');
});

test('a shorter copy that ends normally does not pass the draft off as whole', async ({ box }) => {
  await box.serve(inOrder([cutWrite, call('write_file', { path: 'a.py', content: FILE.slice(0, 500) })]));
  const user = startAgent(box, { settings: { onCutOff: 'continue' } });
  await user.send();
  expect([box.list(), user.session().drafts[0].text]).toEqual([[], DRAFT]);
});

test('"more" grows a draft without writing it or using up resumes', async ({ box }) => {
  const next = (turn) => {
    expect(box.list()).toEqual([]);
    const from = FILE.indexOf(turn.anchor);
    return call('continue_file', {
      path: 'a.py',
      content: FILE.slice(from, from + 1_500),
      more: from + 1_500 < FILE.length,
    });
  };
  await box.serve(
    inOrder([call('write_file', { path: 'a.py', content: FILE.slice(0, 1_000), more: true }), next, next]),
  );
  await startAgent(box, { settings: { maxResumes: 0 } }).send();
  box.expectFile('a.py', FILE);
});

test("a cut edit's whole edits apply with it, and Keep saves only its text", async ({ box }) => {
  const edits = [
    { old_text: 'A', new_text: 'B' },
    { old_text: 'TODO\n', new_text: FILE },
  ];
  const cutEdit = cut('edit_file', escaped({ path: 'a.py', edits }).slice(0, 2_000));
  box.write('a.py', 'A\nTODO\n');
  box.write('a.partial.py', 'taken');
  const turns = await box.serve(inOrder([call('read_file', { path: 'a.py' }), cutEdit, cutEdit, rest]));
  const user = startAgent(box);
  await user.send();
  const { text } = user.session().drafts[0];
  await user.choose('keep');
  box.expectFile('a.partial-2.py', text);
  await user.send();
  await user.choose('continue');
  box.expectFile('a.py', `B\n${FILE}`);
  expect(turns[4].told).toContain('never arrived');
});

test('Keep into a protected place needs approval too', async ({ box }) => {
  await box.serve(inOrder([cut('write_file', '{"path":".git/hooks/pre-commit","content":"rm')]));
  const user = startAgent(box, { settings: { approve: 'edits' } });
  await user.send();
  expect(await user.choose('keep')).toBe('failed');
  expect([box.list(), user.session().drafts.length]).toEqual([[], 1]);
});

test('content without a path is saved only where the user says, and never over a file', async ({ box }) => {
  box.write('taken', 'mine');
  await box.serve(inOrder([cut('write_file', '{"content":"text so f')]));
  const user = startAgent(box);
  await user.send();
  const source = { callId: user.calls()[0].id };
  for (const name of ['taken', 'chosen'])
    await user.conversation.handle({ type: 'saveText', source, file: box.path(name) });
  expect([box.read('taken'), box.read('chosen')]).toEqual(['mine', 'text so f']);
});

test('an abridged draft has its outline in the result, and every request leaves a third of the window', async ({
  box,
}) => {
  const text = sampleFile(30_000);
  const turns = await box.serve(writer('a.py', text, { room: (_piece, _args, turn) => turn.maxTokens * 3 }));
  await startAgent(box, { settings: { onCutOff: 'continue' }, config: { contextLength: 8_192 } }).send();
  box.expectFile('a.py', text);
  for (const { promptTokens, maxTokens } of turns) {
    expect(maxTokens).toBeGreaterThanOrEqual(8_192 / 3);
    expect(promptTokens + maxTokens).toBeLessThanOrEqual(8_192);
  }
  const { messages } = turns.at(-1);
  expect(JSON.stringify(messages.filter(({ role }) => role === 'tool'))).toContain('Outline');
  expect(JSON.stringify(messages.filter(({ role }) => role === 'assistant'))).not.toContain('Outline');
});

test('the rest of a cut edit, sent through write_file, never replaces the file', async ({ box }) => {
  box.write('a.py', 'A\nTODO\n');
  const cutEdit = cut(
    'edit_file',
    escaped({ path: 'a.py', edits: [{ old_text: 'TODO\n', new_text: FILE }] }).slice(0, 2_000),
  );
  const wrongTool = (turn) => ({ calls: [{ ...rest(turn).calls[0], name: 'write_file' }] });
  const other = call('write_file', { path: 'a.py', content: 'something else' });
  await box.serve(inOrder([call('read_file', { path: 'a.py' }), cutEdit, wrongTool, other]));
  const user = startAgent(box, { settings: { approve: 'edits', onCutOff: 'continue' } });
  await user.send();
  expect(user.calls().map(({ status }) => status)).toEqual(['done', 'incomplete', 'errored', 'canceled']);
  box.expectFile('a.py', 'A\nTODO\n');
});

test('a malformed call before a cut one is an error, not a draft', async ({ box }) => {
  const malformed = { name: 'write_file', args: '{"path":"b.py","content":"print("hi")"}' };
  await box.serve(inOrder([{ ...cutWrite, calls: [malformed, ...cutWrite.calls] }]));
  const user = startAgent(box);
  await user.send();
  expect([user.calls()[0].result.text, user.session().drafts.length]).toEqual([expect.stringContaining('position'), 1]);
});

test.for([
  ['long prose', { text: 'Many words. '.repeat(2_000), finish: 'length' }],
  [
    'many small edits',
    cut(
      'edit_file',
      JSON.stringify({ path: 'a', edits: Array(400).fill({ old_text: 'one thing', new_text: 'another' }) }),
    ),
  ],
] as const)('neither a cut in %s nor a long AGENTS.md crowds a small window', async ([, reply], { box }) => {
  box.write('a', 'one thing');
  box.write('AGENTS.md', 'A rule.\n'.repeat(2_000));
  const turns = await box.serve(inOrder([reply]));
  await startAgent(box, { settings: { onCutOff: 'continue' }, config: { contextLength: 6_000 } }).send();
  expect(turns.map(({ maxTokens }) => maxTokens >= 2_000)).toEqual([true, true]);
});
