import iconv from 'iconv-lite';
import { expect } from 'vitest';
import { call, inOrder } from '../support/replies';
import { test, testInNewWindow } from './harness/journey';

const BEFORE = 'one\ntwo\nthree\n';

const readThenEdit = () =>
  inOrder([
    call('read_file', { path: 'notes.txt' }),
    call('edit_file', { path: 'notes.txt', edits: [{ old_text: 'two', new_text: 'TWO' }] }),
  ]);

test('a filesystem error is one result, leaves no diff open, and the loop goes on', async ({ editor, box }) => {
  const turns = await editor.ask(inOrder([call('write_file', { path: 'lib/calc.py', content: 'pass\n' })]));
  await editor.diffs.waitFor();
  // Only now, so that the error comes from the write itself, with the review open.
  box.write('lib', 'a file where the folder should go');
  await editor.button('Accept').click();
  await editor.says('All done.');
  expect(await editor.cards('errored').count()).toBe(1);
  expect(turns[1].told).toMatch(/ENOTDIR/);
  await editor.diffs.waitFor({ state: 'hidden' });
  expect(box.list()).toEqual(['lib']);
});

test('Reject leaves the file alone and closes the diff', async ({ editor, box }) => {
  box.write('notes.txt', BEFORE);
  await editor.ask(readThenEdit());
  await editor.diffs.getByText('TWO', { exact: true }).waitFor();
  await editor.button('Reject').click();
  await editor.cards('canceled').waitFor();
  await editor.diffs.waitFor({ state: 'hidden' });
  expect(box.read('notes.txt')).toBe(BEFORE);
});

test('Undo in the sidebar brings the old bytes back', async ({ editor, box }) => {
  box.write('notes.txt', BEFORE);
  await editor.ask(readThenEdit());
  await editor.button('Accept').click();
  await editor.says('All done.');
  expect(box.read('notes.txt')).toBe('one\nTWO\nthree\n');
  await editor.button(/1 file changed/).click();
  await editor.button('Undo changes to notes.txt').click();
  await expect.poll(() => box.read('notes.txt')).toBe(BEFORE);
});

test('an edit builds on unsaved changes, and does not overwrite them', async ({ editor, box }) => {
  box.write('notes.txt', BEFORE);
  const turns = await editor.open({ script: readThenEdit() });
  const unsavedTab = editor.page.locator('.tab.dirty');
  const file = await editor.openFile('notes.txt');
  await file.click();
  await editor.page.keyboard.press('ControlOrMeta+End');
  await editor.page.keyboard.type('unsaved');
  await unsavedTab.waitFor();
  await editor.send('Shout the second line.');
  await editor.button('Accept').click();
  await editor.says('All done.');
  expect(turns[1].told).toContain('unsaved');
  expect(box.read('notes.txt')).toBe('one\nTWO\nthree\nunsaved');
  await unsavedTab.waitFor({ state: 'hidden' });
});

testInNewWindow("a file is read and written in the editor's encoding for it", async ({ editor, box }) => {
  box.write('notes.txt', iconv.encode('один\n', 'windows-1251'));
  box.write('open.bat', iconv.encode('rem Größe\n', 'cp850'));
  const script = inOrder([
    call('read_file', { path: 'notes.txt' }),
    call('edit_file', { path: 'notes.txt', edits: [{ old_text: 'один', new_text: 'два' }] }),
    call('read_file', { path: 'open.bat' }),
    call('write_file', { path: 'open.bat', content: 'rem für\n' }),
    call('write_file', { path: 'new.py', content: '# 配置\n' }),
  ]);
  const settings = {
    'holdfast.approve': 'edits',
    'files.encoding': 'windows1251',
    '[bat]': { 'files.encoding': 'cp850' },
    '[python]': { 'files.encoding': 'gbk' },
  };
  await editor.open({ script, settings });
  await editor.openFile('open.bat');
  await editor.send('Translate them.');
  await editor.says('All done.');
  expect(box.bytes('notes.txt')).toEqual(iconv.encode('два\n', 'windows-1251'));
  expect(box.bytes('open.bat')).toEqual(iconv.encode('rem für\n', 'cp850'));
  expect(box.bytes('new.py')).toEqual(iconv.encode('# 配置\n', 'gbk'));
});

test('an unsaved notebook is read as it is shown, and is not written under', async ({ editor, box }) => {
  const cells = [{ cell_type: 'code', metadata: {}, execution_count: null, outputs: [], source: ['rate = 1'] }];
  const saved = JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 2 }, null, 1);
  box.write('sums.ipynb', saved);
  const edit = call('edit_file', { path: 'sums.ipynb', edits: [{ old_text: 'rate', new_text: 'tax' }] });
  const read = call('read_file', { path: 'sums.ipynb' });
  const turns = await editor.open({ script: inOrder([read, edit]), settings: { 'holdfast.approve': 'edits' } });
  await editor.quickOpen('sums.ipynb');
  await editor.page.locator('.notebookOverlay .view-line').first().click();
  await editor.page.keyboard.press('End');
  await editor.page.keyboard.type('5 ');
  await editor.page.locator('.tab.dirty').waitFor();
  await editor.send('Rename it.');
  await editor.says('All done.');
  expect([turns[1].told, turns[2].told]).toEqual([
    expect.stringContaining('rate = 15'),
    expect.stringContaining('unsaved changes'),
  ]);
  expect(box.read('sums.ipynb')).toBe(saved);
});
