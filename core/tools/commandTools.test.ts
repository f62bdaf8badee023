import { spawnSync } from 'node:child_process';
import { expect, onTestFinished, vi } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { testWith } from '../../test/support/missing';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

const PATIENCE = { timeout: 10_000 };
const run = (command: string, more = {}) => call('run_command', { command, ...more });

async function play(box, replies, options?) {
  await box.serve(inOrder(replies));
  const user = startAgent(box, options);
  await user.send();
  return { ...user, results: user.calls().map(({ result }) => result.text) };
}

/** Which of the processes in the file `pids` still run. A zombie does not. */
function survivors(box) {
  const pids = box.read('pids').trim().split('\n').join(',');
  const { stdout, error } = spawnSync('ps', ['-o', 'stat=,args=', '-p', pids], { encoding: 'utf8' });
  if (error) throw error;
  return stdout.split('\n').filter((line) => /^\s*[^Z\s]/.test(line));
}

test('a command gets no input, pager or key, and its output and exit code come back', async ({ box }) => {
  vi.stubEnv('HOLDFAST_API_KEY', 'dummy');
  onTestFinished(() => vi.unstubAllEnvs());
  const { results } = await play(box, [run('cat; echo "$PAGER <$HOLDFAST_API_KEY>" >&2; exit 3')]);
  expect(results).toEqual(['cat <>\n[Exit code 3]']);
});

test('a progress bar leaves its last state only', async ({ box }) => {
  const { results } = await play(box, [run("seq 100000 | tr '\\n' '\\r'; echo; echo done")]);
  expect(results).toEqual(['100000\ndone\n[Exit code 0]']);
});

test('cwd reaches another root, and one that is no folder is named', async ({ box }) => {
  box.write('../api/a', '');
  const host = { roots: [box.workspace, box.path('../api')] };
  const { results } = await play(box, [run('ls', { cwd: 'api' }), run('ls', { cwd: 'api/a' })], { host });
  expect(results).toEqual(['a\n[Exit code 0]', 'Cannot run a command in api/a: it is not a folder.']);
});

test('an allowed prefix runs unasked, but neither with more behind it nor outside the workspace', async ({ box }) => {
  const replies = [run('echo a'), run('echo a && touch x'), run('echo a', { cwd: '..' })];
  const { results, asked } = await play(box, replies, { settings: { approve: 'ask', allowedCommands: ['echo'] } });
  expect(results[0]).toBe('a\n[Exit code 0]');
  expect(asked).toEqual([{ cautions: [] }, { cautions: [expect.stringContaining('outside')] }]);
  expect(box.list()).toEqual([]);
});

const STUBBORN = `sh -c 'trap "" TERM; echo $$ >> pids; exec sleep 30'`;

testWith('ps')
  .skipIf(process.platform !== 'linux')
  .for([
    ['a child', `${STUBBORN} &`],
    ['a child in its own group', `set -m; ${STUBBORN} &`],
    ['a child in its own session, with no environment', `setsid env -i ${STUBBORN} &`],
    ['a daemon', `(setsid ${STUBBORN} >/dev/null 2>&1 &);`],
  ])('Stop ends %s, and what was printed is kept', async ([, start], { box }) => {
  await box.serve(inOrder([run(`${start} until [ -s pids ]; do sleep 0.02; done; echo ready; sleep 30`)]));
  const user = startAgent(box);
  const turn = user.send();
  await expect.poll(() => user.calls()[0]?.output, PATIENCE).toBe('ready\n');
  expect(survivors(box)).toHaveLength(1);
  await user.conversation.handle({ type: 'stop' });
  await turn;
  expect(user.calls()[0].result.text).toMatch(/^ready\n.*\[Stopped by the user\]$/s);
  await expect.poll(() => survivors(box), PATIENCE).toEqual([]);
});

testWith('ps')('the time limit ends a command that ignores a polite signal', async ({ box }) => {
  const { results } = await play(box, [run(STUBBORN, { timeout_seconds: 1 })]);
  expect(results[0]).toContain('time limit of 1 s');
  await expect.poll(() => survivors(box), PATIENCE).toEqual([]);
});

testWith('ps')('a server is left running, read later and stopped', async ({ box }) => {
  const server = 'echo $$ > pids; echo listening; until [ -e hit ]; do sleep 0.02; done; echo served; sleep 30';
  let id: string;
  const readLater = ({ told }) => {
    id = /id "(\w+)"/.exec(told)[1];
    box.write('hit', '');
    return call('command_output', { id });
  };
  const stop = () => call('command_output', { id, stop: true });
  const replies = [run(server, { background: true }), readLater, stop, call('command_output', { id: 'x' })];
  expect((await play(box, replies)).results).toEqual([
    expect.stringMatching(/^listening\n\[Running in the background/),
    'served\n[Still running]',
    '[No new output]\n[Ended by SIGTERM]',
    expect.stringContaining('no background command "x"'),
  ]);
  expect(survivors(box)).toEqual([]);
});

test('a server that fails to start says so at once', async ({ box }) => {
  const { results } = await play(box, [run('echo port taken; wait; exit 1', { background: true })]);
  expect(results[0]).toMatch(/^port taken\n\[Exit code 1/);
});

testWith('ps')
  .skipIf(process.platform !== 'linux')
  .for([
    ['a child with no environment', `env -i ${STUBBORN} &`],
    ['a child in its own group', `set -m; ${STUBBORN} &`],
    ['a daemon', `(setsid ${STUBBORN} >/dev/null 2>&1 &);`],
  ])('a running command does not outlive a killed agent, nor does %s', async ([, start], { box }) => {
  const killAgent = 'until [ -s pids ]; do sleep 0.02; done; echo $$ >> pids; sleep 0.2; kill -KILL $PPID';
  await box.serve(inOrder([run(`${start} ${killAgent}; sleep 30`)]));
  await box.run({ exit: 'SIGKILL' });
  await expect.poll(() => survivors(box), PATIENCE).toEqual([]);
});

testWith('ps')('what a command starts with & is listed with its output, and the user can stop it', async ({ box }) => {
  const user = await play(box, [run(`sh -c 'echo $$ > pids; echo listening; exec sleep 30' &`)]);
  const listed = () => user.session().background;
  expect(listed()).toMatchObject([{ output: 'listening\n', ending: undefined }]);
  await user.conversation.handle({ type: 'stopCommand', backgroundId: user.calls()[0].result.backgroundId });
  expect([listed()[0].ending, survivors(box)]).toEqual(['Stopped by the user', []]);
});

test('the user can stop waiting for a command, and its end is reported later', async ({ box }) => {
  const turns = await box.serve(inOrder([run('echo ready; until [ -e go ]; do sleep 0.02; done; exit 4')]));
  const user = startAgent(box);
  const turn = user.send();
  await expect.poll(() => user.calls()[0]?.output, PATIENCE).toBe('ready\n');
  for (const _click of [1, 2]) await user.conversation.handle({ type: 'sendToBackground', callId: user.calls()[0].id });
  await turn;
  expect(turns[1].told).toContain('The user stopped waiting for it. Running in the background');
  box.write('go', '');
  await expect.poll(() => user.session().background, PATIENCE).toMatchObject([{ ending: 'Exit code 4' }]);
});

test('an allow rule looks past cd into the workspace, but not past cd out of it', async ({ box }) => {
  box.write('sub/a', '');
  const settings = { approve: 'ask', allowedCommands: ['ls'] };
  const { results, asked } = await play(box, [run('cd sub && ls'), run('cd .. && ls')], { settings });
  expect([results[0], asked.length]).toEqual(['a\n[Exit code 0]', 1]);
});

testWith('ps').for([0, 'SIGKILL'])(
  'a background command does not outlive a run that ends with %s',
  async (exit, { box }) => {
    const finish = () => {
      if (exit) box.child.kill(exit);
      return { text: 'Done.' };
    };
    await box.serve(inOrder([run('echo $$ > pids; echo up; exec sleep 60', { background: true }), finish]));
    await box.run({ exit });
    await expect.poll(() => survivors(box), PATIENCE).toEqual([]);
  },
);
