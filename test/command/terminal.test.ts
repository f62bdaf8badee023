// `holdfast run` on a terminal.
import { expect } from 'vitest';
import { onLinux, onTerminal } from '../support/pseudoTerminal';
import { call, DONE, inOrder, once, sampleFile, writer } from '../support/replies';

onLinux('Ctrl-C at the question about an MCP server starts neither the server nor the task', async ({ box }) => {
  box.write('.mcp.json', JSON.stringify({ mcpServers: { local: { command: 'touch', args: ['started'] } } }));
  const turns = await box.serve(() => DONE);
  const terminal = onTerminal(box);
  await terminal.shows(/MCP server local.*Allow it\?/s);
  terminal.type('\x03');
  expect([await terminal.exitCode, turns.length, box.list()]).toEqual([130, 0, ['.mcp.json']]);
});

onLinux.for(['y\r', 'y'])('%j, typed before a question is shown, is no answer to it', async (keys, { box }) => {
  async function afterTyping() {
    terminal.type(keys);
    await terminal.shows('y');
    return call('run_command', { command: 'touch made' });
  }
  await box.serve(inOrder([afterTyping]));
  const terminal = onTerminal(box);
  await terminal.shows(/touch made.*Allow it\?/s);
  terminal.type('\r');
  expect([await terminal.exitCode, box.list()]).toEqual([0, []]);
});

onLinux('on a terminal it shows progress, and asks about a draft, a write and commands', async ({ box }) => {
  const file = sampleFile(1_500);
  const onSent = () => terminal.shows('characters so far');
  box.write('build/old', '');
  const writing = writer('a.py', file, { room: once(1_000), cut: { finish: 'length', onSent } });
  const commands = ['touch one', 'touch two', 'rm one'].map((command) => call('run_command', { command }));
  const turns = await box.serve(
    inOrder([writing, writing, call('run_command', { command: 'rm old', cwd: 'build' }), ...commands]),
  );
  const terminal = onTerminal(box);
  for (const [question, answer] of [
    ['or Enter to decide later?', 'c'],
    [/…\d+ more lines.*Allow it\?/s, 'y'],
    [/run_command \(in build\) rm old.*Allow it\?/s, 'y'],
    [/touch one.*a: always/s, 'a'],
    [/rm one.*Allow it\?/s, 'Leave it.'],
  ]) {
    await terminal.shows(question);
    terminal.type(`${answer}\r`);
  }
  expect(await terminal.exitCode).toBe(0);
  box.expectFile('a.py', file);
  expect(box.list()).toEqual(['a.py', 'build', 'one', 'two']);
  expect(turns.at(-1).told).toContain('Reason: Leave it.');
});
