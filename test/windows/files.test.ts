// What differs on Windows: its paths, its letter case, and its shell.
import { expect } from 'vitest';
import { call, inOrder, once, sampleFile, writer } from '../support/replies';
import { holdfastBin, test } from '../support/sandbox';

const edit = (path: string) => call('edit_file', { path, edits: [{ old_text: 'one\ntwo', new_text: 'one\n2' }] });

test('a cut write is finished, and the prompt names the shell', async ({ box }) => {
  const file = sampleFile(5_000);
  const turns = await box.serve(writer('src\\a.py', file, { room: once(3_000) }));
  await box.run();
  box.expectFile('src/a.py', file);
  expect(turns[0].messages[0].content).toMatch(/System: Windows. Shell: Windows PowerShell 5.1/);
});

test('a drive letter and another letter case name the same file, whose line endings stay', async ({ box }) => {
  box.write('Notes.txt', 'one\r\ntwo\r\n');
  await box.serve(inOrder([edit(`z:${box.path('NOTES.TXT')}`.replaceAll('/', '\\'))]));
  await box.run({ approve: 'edits' });
  expect([box.list(), box.read('Notes.txt')]).toEqual([['Notes.txt'], 'one\r\n2\r\n']);
});

test.for(['.GIT\\config', '.vscode.\\tasks.json', '..\\outside'])(
  'a write to %s needs its own approval',
  async (path, { box }) => {
    const turns = await box.serve(inOrder([call('write_file', { path, content: 'x' })]));
    await box.run({ approve: 'edits' });
    expect([turns[1].told, box.list()]).toEqual([expect.stringContaining('needs approval'), []]);
  },
);

test('Auto mode says that there is no sandbox, and asks', async ({ box }) => {
  const turns = await box.serve(inOrder([call('run_command', { command: 'dir' })]));
  await box.run({ approve: 'auto' });
  expect(turns[1].told).toContain('Windows has none');
});

test('what is piped in goes with the prompt', async ({ box }) => {
  const turns = await box.serve(inOrder([]));
  const args = JSON.stringify(`Z:${holdfastBin()}`);
  box.write(
    '../piping.cjs',
    `require('child_process').spawnSync(process.execPath, [${args}, ...process.argv.slice(2)], { input: 'piped words' })`,
  );
  box.bin = box.path('../piping.cjs');
  await box.run();
  expect(turns[0].told).toContain('piped words');
});
