import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { commit } from '../agent/writes/commit';
import { readContents } from '../workspace/files/contents';
import { decode, encode, verbatim } from '../workspace/files/encoding';
import { locate } from '../workspace/files/locate';
import { propose } from '../workspace/files/proposal';

const read = call('read_file', { path: 'a' });
const edit = (old_text, new_text) => call('edit_file', { path: 'a', edits: [{ old_text, new_text }] });
const write = (content) => call('write_file', { path: 'a', content });
const gbk = (value) => iconv.encode(`// 配置文件\nx = ${value}\n`, 'gbk');

async function play(box, encoding, replies, message?) {
  await box.serve(inOrder(replies));
  const user = startAgent(box, { host: { encodingOf: async () => encoding } });
  await user.send(message);
  return { ...user, results: user.calls().map(({ result }) => result.text) };
}

test.for(['utf8', 'windows1252', 'shiftjis', 'gbk', 'big5', 'utf16le'])('any bytes survive %s', async (encoding) => {
  const survives = async (array) => {
    const bytes = Buffer.from(array);
    for (const { text, format } of [verbatim(bytes), (await decode(bytes, encoding)) ?? []].flat()) {
      expect(await encode(text, format)).toEqual(bytes);
    }
  };
  await fc.assert(fc.asyncProperty(fc.uint8Array({ min: 32, maxLength: 40 }), survives), { seed: 1, numRuns: 300 });
});

test('bytes that do not decode are not guessed at, and survive an edit elsewhere', async ({ box }) => {
  box.write('a', gbk(1));
  const { results } = await play(box, 'utf8', [read, edit('x = 1', 'x = 2')]);
  expect(results[0]).toMatch(/^\/\/ \ufffd{8}\n.*not valid utf-8/s);
  expect(box.bytes('a')).toEqual(gbk(2));
});

test.for([
  ['a rewrite', write('x = 2\n')],
  ['new text beyond ASCII', edit('x = 1', 'x = 修改')],
  ['an edit of those bytes', edit('// \ufffd', '// ')],
] as const)('with bytes that do not decode, %s is refused with the setting', async ([, reply], { box }) => {
  box.write('a', gbk(1));
  expect((await play(box, 'utf8', [read, reply])).results[1]).toMatch(/files\.encoding.*--encoding/);
  expect(box.bytes('a')).toEqual(gbk(1));
});

test('a stray byte in a named encoding survives, and the rest is readable', async ({ box }) => {
  const stored = (n) => Buffer.concat([gbk(n), Buffer.of(0xff)]);
  box.write('a', stored(1));
  await play(box, 'gbk', [read, edit('文件\nx = 1', '文件\nx = 2')]);
  expect(box.bytes('a')).toEqual(stored(2));
});

test('a character that the encoding lacks is refused by name', async ({ box }) => {
  expect((await play(box, 'latin1', [write('弾')])).results[0]).toMatch(/latin1.*"弾" \(U\+5F3E\)/);
  expect(box.list()).toEqual([]);
});

test.for([
  ['windows1252', 'e9'],
  ['utf8bom', 'efbbbfc3a9'],
  ['UTF-16LE', 'fffee900'],
])('a new file takes %s', async ([encoding, hex], { box }) => {
  await play(box, encoding, [write('é')]);
  expect(box.bytes('a').toString('hex')).toBe(hex);
});

test('a read in another encoding does not license a rewrite', async ({ box }) => {
  box.write('a', gbk(1));
  const { conversation, send, calls } = await play(box, 'utf8', [read]);
  conversation.host.encodingOf = async () => 'gbk';
  await box.serve(inOrder([write('x = 2\n')]));
  await send();
  expect(calls()[1].result.text).toContain('its encoding has changed');
});

test.for(['gbk', 'utf-16le'])('Undo restores %s that is no longer the encoding in use', async (encoding, { box }) => {
  const before = iconv.encode('配置 = 1\r\n', encoding);
  box.write('a', before);
  const { conversation, session } = startAgent(box);
  const target = await locate(conversation.host, 'a');
  await commit(
    conversation,
    await propose(conversation.host, target, await readContents(target.file, encoding), 'x = 2'),
    {},
  );
  await conversation.handle({ type: 'undo', changeIds: session().changes.map(({ id }) => id) });
  expect(box.bytes('a')).toEqual(before);
});

test.for([
  ['gbk', '配置'],
  ['shiftjis', '設定'],
  ['windows1251', 'файл'],
  ['iso885915', '5 €'],
  ['koi8r', 'файл'],
])('search, AGENTS.md and prompt files are read as %s', async ([encoding, word], { box }) => {
  box.write('a', iconv.encode(`${word}\n`, encoding));
  box.write('AGENTS.md', iconv.encode(`Rule ${word}`, encoding));
  box.write('.holdfast/prompts/go.md', iconv.encode(`Prompt ${word}`, encoding));
  const { results } = await play(box, encoding, [call('search_files', { pattern: word, glob: 'a' })], '/go');
  expect(results).toEqual([`a:1:${word}`]);
  expect(JSON.stringify(box.model.turns[0])).toMatch(new RegExp(`Rule ${word}.*Prompt ${word}`));
});

test('a search that cannot be made in the encoding says so', async ({ box }) => {
  box.write('a', iconv.encode('rem für\n', 'cp850'));
  const { results } = await play(
    box,
    'cp850',
    ['rem', 'für'].map((pattern) => call('search_files', { pattern })),
  );
  expect(results).toEqual([expect.stringContaining('a:1:rem'), expect.stringContaining('only ASCII')]);
});

test('no encoding changes what .holdfastignore protects, and a garbled rule is an error', async ({ box }) => {
  box.write('.holdfastignore', 'a\n');
  expect((await play(box, 'utf16le', [read])).results[0]).toContain('listed in .holdfastignore');
  box.write('.holdfastignore', Buffer.from('# café\nclés/\n', 'latin1'));
  expect((await play(box, 'utf8', [read])).results[0]).toContain('line 2 is not valid UTF-8');
});
