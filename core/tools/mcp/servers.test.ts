import { spawnSync } from 'node:child_process';
import { describe, expect } from 'vitest';
import { configureUser, httpEntry, serverLog, startMcp, stdioEntry } from '../../../test/support/mcpServer';
import { testWith } from '../../../test/support/missing';
import { test } from '../../../test/support/sandbox';

const PATIENT = { timeout: 20_000 };

/** An orphan can stay a zombie in a container, and a signal would still find it. */
function isRunning(pid) {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`], { encoding: 'utf8' });
  return /^[^Z]/.test(stdout.trim());
}

async function started(box, entry) {
  configureUser(box, { s: entry });
  const user = startMcp(box);
  await user.nextTurn();
  return { ...user, status: () => user.mcp.statuses()[0] };
}

describe.for([
  ['stdio', stdioEntry],
  ['HTTP', httpEntry],
])('over %s', ([, entryFor]) => {
  test('tools work, each state is announced, and a changed list is not missed', async ({ box }) => {
    const { use, announced, status } = await started(box, await entryFor(box));
    expect(await use('add', { a: 2, b: 3 })).toBe('5');
    expect(announced.map(([{ state, detail }]) => `${state} ${detail}`)).toEqual([
      'starting Starting…',
      'ready 6 tools',
    ]);
    await use('grow');
    await expect.poll(() => status().detail, PATIENT).toBe('7 tools');
    expect(await use('grown')).toBe('new');
  });

  test('a call that hangs is one error, and does not cost the server', async ({ box }) => {
    const { use } = await started(box, await entryFor(box, { timeout: 1 }));
    await expect(use('hang')).rejects.toThrow(/did not answer within 1 s.*effect is unknown/s);
    expect(await use('add', { a: 2, b: 3 })).toBe('5');
  });

  test('a death in mid-call does not wait for the time limit', async ({ box }) => {
    const { use, status } = await started(box, await entryFor(box, { timeout: 3_600 }));
    const { message } = await use('die').catch((error) => error);
    expect(message).toMatch(/server ended.*out of cheese|Cannot reach the server/s);
    expect(message.length).toBeLessThan(1_300);
    expect(status().state).toBe('failed');
    expect(status().detail.length).toBeLessThan(8_200);
  });

  test('Stop cancels a call and leaves the server usable', async ({ box }) => {
    const { use } = await started(box, await entryFor(box, { timeout: 3_600 }));
    const stopper = new AbortController();
    const result = use('hang', {}, { signal: stopper.signal });
    await expect.poll(() => serverLog(box), PATIENT).toContain('hanging');
    stopper.abort();
    expect(await result).toContain('The user stopped this call');
    await expect.poll(() => serverLog(box), PATIENT).toContain('canceled');
    expect(await use('add', { a: 1, b: 1 })).toBe('2');
  });
});

const node = (script, rest = {}) => ({ command: process.execPath, args: ['-e', script], ...rest });

test.for([
  [{ command: 'holdfast-no-such-program' }, 'Cannot run holdfast-no-such-program: no such file'],
  [node('', { cwd: 'gone' }), 'gone does not exist'],
  [node('process.stdin.resume()', { startupTimeout: 0.2 }), 'did not answer within 0.2 s'],
  [node('console.error("bad key", process.env.KEY)', { env: { KEY: 'dummy-secret' } }), 'bad key [hidden]'],
])('%j fails to start, and says why', async ([entry, cause], { box }) => {
  const { status } = await started(box, entry);
  expect(status()).toMatchObject({ state: 'failed', detail: expect.stringContaining(cause) });
});

test('a refused token is reported without being shown', async ({ box }) => {
  const { status } = await started(box, await httpEntry(box, { headers: { Authorization: 'Bearer dummy-wrong' } }));
  expect(status().detail).toContain('HTTP 401');
  expect(status().detail).not.toContain('dummy-wrong');
});

test('a server that keeps failing is not restarted for ever', async ({ box }) => {
  const { mcp, nextTurn, tools, status } = await started(box, node('fs.appendFileSync("starts", "x")'));
  for (let turn = 0; turn < 6; turn++) await nextTurn();
  expect(box.read('starts')).toBe('xxxx');
  expect(status().detail).toContain('waits for you to start it');
  await mcp.start('s');
  await tools();
  expect(box.read('starts')).toBe('xxxxx');
});

test('Stop does not wait for a server that is starting', async ({ box }) => {
  configureUser(box, { s: node('process.stdin.resume()') });
  const { mcp, states } = startMcp(box);
  await mcp.refresh({ trusted: true });
  const stopper = new AbortController();
  const tools = mcp.tools(stopper.signal);
  stopper.abort();
  expect([await tools, states()]).toEqual([[], ['s: starting']]);
});

test('an unchanged server keeps its process, and closing leaves none behind', async ({ box }) => {
  const { mcp, use, nextTurn } = await started(box, stdioEntry(box, { flags: ['--linger'] }));
  const { pid } = JSON.parse(await use('process'));
  await nextTurn();
  expect(JSON.parse(await use('process')).pid).toBe(pid);
  await mcp.close();
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  expect(await nextTurn()).toEqual([]);
});

testWith('ps')('a server behind a wrapper such as npx does not outlive it', async ({ box }) => {
  const { args } = stdioEntry(box, { flags: ['--linger'] });
  const wrapper = `child_process.spawn(process.execPath, ${JSON.stringify(args)}, { stdio: 'inherit' })`;
  const { mcp, use } = await started(box, node(wrapper));
  const { pid } = JSON.parse(await use('process'));
  await mcp.close();
  await expect.poll(() => isRunning(pid), PATIENT).toBe(false);
});
