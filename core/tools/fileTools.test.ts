import * as fs from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect } from 'vitest';
import { sandboxHost, startAgent } from '../../test/support/inProcess';
import { call, inOrder, sampleFile } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { describeDiagnostics } from './getDiagnostics';

const read = (path = 'a', page = {}) => call('read_file', { path, ...page });
const edit = (old_text: string, new_text: string, path = 'a') =>
  call('edit_file', { path, edits: [{ old_text, new_text }] });
const write = (content: string, path = 'a') => call('write_file', { path, content });

async function play(box, replies, options?) {
  await box.serve(inOrder(replies));
  const user = startAgent(box, options);
  await user.send();
  return { ...user, results: user.calls().map(({ result }) => result.text) };
}

test.for([
  ['utf-8', '\ufeff', 'naïve 😀'],
  ['utf-16le', '\ufeff', 'naïve 😀'],
  ['utf-16be', '\ufeff', 'naïve 😀'],
  ['utf-16le', '', 'without a mark'],
  ['latin1', '', 'café'],
  ['windows-1252', '', '“5 €”'],
  ['shift_jis', '', 'これは日本語のコメントです。設定を読み込みます。'],
  ['windows-1251', '', 'Это комментарий на русском языке, он описывает настройки'],
])('%s with mark %j is read, edited, rewritten and undone without damage', async ([encoding, bom, words], { box }) => {
  const stored = (n: number) => iconv.encode(`${bom}# ${words}\r\nx = ${n}\r\n`, encoding);
  box.write('a', stored(1));
  const rewrite = () => {
    expect(box.bytes('a')).toEqual(stored(2));
    return write(`# ${words}\nx = 3\n`);
  };
  const { results, conversation, session } = await play(box, [read(), edit('x = 1', 'x = 2'), rewrite], {
    host: { encodingOf: async () => (bom ? 'gbk' : encoding) },
  });
  expect([results[0], box.bytes('a')]).toEqual([`# ${words}\nx = 1\n`, stored(3)]);
  await conversation.handle({ type: 'undo', changeIds: session().changes.map(({ id }) => id) });
  expect(box.bytes('a')).toEqual(stored(1));
});

test.for([
  ['half a surrogate pair', 'x', write('\ud83d'), /U\+D83D/],
  ['a binary file', Buffer.from([0x89, 0x50, 0, 0, 0, 13]), write('x'), /binary/],
  ['a placeholder in an edit', 'one\ntwo\n', edit('one\ntwo', 'one\n// ... rest unchanged'), /placeholder/],
] as const)('%s is refused by name', async ([, before, reply, told], { box }) => {
  box.write('a', before);
  expect((await play(box, [read(), reply])).results[1]).toMatch(told);
  expect(box.bytes('a')).toEqual(Buffer.from(before));
});

test('a file that changes while approval is awaited is not overwritten', async ({ box }) => {
  box.write('a', 'one');
  const answer = () => {
    box.write('a', 'theirs');
    return { choice: 'accept' };
  };
  const { results } = await play(box, [read(), write('two')], { settings: { approve: 'ask' }, answer });
  expect([results[1], box.read('a')]).toEqual([expect.stringContaining('changed'), 'theirs']);
});

test('a large shrinkage asks even where edits are approved', async ({ box }) => {
  box.write('a', sampleFile(2_000));
  const { asked } = await play(box, [read(), write('short\n')], { settings: { approve: 'edits' } });
  expect(asked[0].cautions).toEqual([expect.stringContaining('shrinks')]);
});

test.for([
  '../out',
  'door/x',
  'dangling',
  '.git/config',
  'sub/.GIT/x',
  '.vscode/tasks.json',
  '.holdfastignore',
  'alias/x',
  'conf/tasks.json',
])('a write to %s needs its own approval', async (path, { box }) => {
  fs.mkdirSync(box.path('.git'));
  fs.symlinkSync('.git', box.path('alias'));
  fs.mkdirSync(box.path('conf'));
  fs.symlinkSync('conf', box.path('.vscode'));
  fs.symlinkSync(box.root, box.path('door'));
  fs.symlinkSync(join(box.root, 'not-yet'), box.path('dangling'));
  const { asked, session } = await play(box, [write('x', path)], { settings: { approve: 'edits' } });
  expect([asked[0].cautions.length, session().changes]).toEqual([1, []]);
});

test('an ignored file stays out of reach through a link, whatever the ignore file is saved as', async ({ box }) => {
  box.write('.holdfastignore', iconv.encode('\ufeffsecret/\r\n# keys\r\n', 'utf-16le'));
  box.write('secret/key', 'hunter2');
  fs.symlinkSync('secret/key', box.path('link'));
  const { results } = await play(box, [read('link'), read('x/../secret/key'), write('x', 'secret/new')]);
  expect(results).toEqual(Array(3).fill(expect.stringContaining('.holdfastignore')));
});

test('mode, symlink and hard link survive', async ({ box }) => {
  box.write('run.sh', '1', { mode: 0o750 });
  fs.symlinkSync('run.sh', box.path('link'));
  box.write('a', '1 and more');
  fs.linkSync(box.path('a'), box.path('twin'));
  await play(box, [read('link'), edit('1', '2', 'link'), read(), write('2')]);
  expect([box.read('run.sh'), box.read('twin'), fs.readlinkSync(box.path('link'))]).toEqual(['2', '2', 'run.sh']);
  expect(fs.statSync(box.path('run.sh')).mode & 0o777).toBe(0o750);
});

test('long files and long lines come in pages that say how to read on', async ({ box }) => {
  box.write('a', Array.from({ length: 2_500 }, (_, n) => `${n + 1}\n`).join(''));
  box.write('min.js', `${'x'.repeat(60_000)}the end`);
  const pages = [
    read(),
    read('a', { offset: 2_499 }),
    read('a', { offset: 9_000 }),
    read('min.js'),
    read('min.js', { column: 60_000 }),
  ];
  expect((await play(box, pages)).results).toEqual([
    expect.stringMatching(/\n2000\n\n\[Lines 1–2000 of 2500. Read on with offset 2001.\]$/),
    '2499\n2500\n\n[Lines 2499–2500 of 2500.]',
    expect.stringContaining('past its end'),
    expect.stringContaining('column 60000'),
    expect.stringMatching(/^the end/),
  ]);
});

test('Undo removes new files with their folders', async ({ box }) => {
  const { conversation, session } = await play(box, [write('x', 'new/deep/a'), write('x', 'new/b')]);
  await conversation.handle({ type: 'undo', changeIds: session().changes.map(({ id }) => id) });
  expect(box.list()).toEqual([]);
});

test('one stray byte does not turn a UTF-8 file into Latin-1', async ({ box }) => {
  const stored = (word: string) => Buffer.concat([Buffer.from(`naïve 弾道 ${word} `), Buffer.of(0xff)]);
  box.write('a', stored('x'));
  await play(box, [read(), edit('弾道 x', '弾道 y')]);
  expect(box.bytes('a')).toEqual(stored('y'));
});

test.for(['./secret/', 'secret\\key', '  secret/'])(
  'the ignore line %j protects what it means',
  async (line, { box }) => {
    box.write('.holdfastignore', line);
    box.write('secret/key', 'hunter2');
    expect((await play(box, [read('secret/key')])).results[0]).toContain('.holdfastignore');
  },
);

test('null stands for an optional argument left out, and a folder is no file name', async ({ box }) => {
  await play(box, [call('write_file', { path: 'a', content: 'x', more: null }), write('x', 'folder/')]);
  expect(box.list()).toEqual(['a']);
});

test('an edit that changes nothing is not blamed on line endings', async ({ box }) => {
  box.write('a', 'it’s\n');
  await box.serve(inOrder([call('edit_file', { path: 'a', edits: [{ old_text: "it's", new_text: 'it’s' }] })]));
  const user = startAgent(box);
  await user.send();
  expect(user.calls()[0].result.text).toContain('already holds this text');
});

test('problems in ignored files neither crowd out the others nor count', async ({ box }) => {
  box.write('.holdfastignore', 'built.js\n');
  const problem = (name) => ({ file: box.path(name), line: 1, severity: 'error', message: 'Wrong.' });
  const diagnostics = async () => [...Array(60).fill(problem('built.js')), problem('a.ts')];
  const { host } = sandboxHost(box, { host: { editor: { diagnostics } } });
  expect(await describeDiagnostics(host, undefined)).toEqual({ text: 'a.ts:1 error: Wrong.', summary: '1 problem' });
});

test.for([
  ['hooksPath = ""\n', 0],
  ['hooksPath = \n', 0],
  ['hooksPath = "src"\n', 1],
])('with %j in the configuration of git, a write to src asks %d times', async ([line, times], { box }) => {
  box.write('.git/config', `[core]\n\t${line}`);
  box.write('src/b', '');
  await box.serve(inOrder([call('write_file', { path: 'src/a', content: 'a' })]));
  const user = startAgent(box, { settings: { approve: 'edits' } });
  await user.send();
  expect(user.asked).toHaveLength(times);
});
