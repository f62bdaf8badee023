import { describe, expect, test } from 'vitest';
import { FAMILIES } from '../../../../test/support/callsAsText';
import { parseArgs } from '../../../session/parseArgs';
import { pieceOf } from '../../../tools/toolbox';
import { ask, connectTo, drops, gather, sends, serve } from '../../wire.test-support.mjs';
import { calls, done, line, says, thinks, withholds } from './wire.test-support.mjs';

const properties = { path: { type: 'string' }, more: { type: 'boolean' }, edits: { type: 'array' } };
const tools = ['write_file', 'edit_file', 'list_files'].map((name) => ({ name, parameters: { properties } }));
const OLLAMA = { config: { provider: 'ollama' }, request: { tools } };

const ARGS = { path: 'a.html', content: '\n<p a="é">}} \\ 😀</p>\n</param\n\n' };
const hermes = (name, args) => `<tool_call>\n{"name": "${name}", "arguments": ${JSON.stringify(args)}}\n</tool_call>`;
const parameter = ([key, value]) => `<parameter=${key}>\n${value}\n</parameter>\n`;
const xml = (name, args) =>
  `<tool_call>\n<function=${name}>\n${Object.entries(args).map(parameter).join('')}</function>\n</tool_call>`;
const recovered = ([call]) => call && pieceOf(call);
const stalls = (text) => (response) => response.write(text);

describe.each([
  ['Hermes', hermes],
  ['XML', xml],
])('%s markup', (_, markupOf) => {
  const markup = markupOf('write_file', ARGS);

  test.each([1, 7])('cut anywhere, in tokens of %i, it gives an exact prefix that cannot run', async (size) => {
    const cuts = [...markup].map((_, at, all) => all.slice(0, at + 1).join(''));
    const model = await connectTo(await serve(cuts.map((cut) => sends(withholds(cut, size), done('length')))), OLLAMA);
    let longest = '';
    for (const cut of cuts) {
      const got = await gather(model, OLLAMA);
      expect(got.calls.filter(({ args }) => parseArgs(args).ok)).toEqual([]);
      const { path = ARGS.path, text = '' } = recovered(got.calls) ?? {};
      expect({ path, text }, cut).toEqual({ path: ARGS.path, text: ARGS.content.slice(0, text.length) });
      expect(text.length, cut).toBeGreaterThanOrEqual(longest.length);
      longest = text;
    }
    expect(longest).toBe(ARGS.content);
  });

  test.each([
    ['stop', sends(withholds(markup), done('stop')), 'normal'],
    ['a drop', drops(withholds(markup)), 'interrupted'],
    ['an error', sends(withholds(markup), line({ error: 'XML syntax error' })), 'interrupted'],
    ['silence', stalls(withholds(markup)), 'interrupted'],
  ])('whole but never confirmed, it is kept and cannot run after %s', async (_, answer, kind) => {
    const got = await ask(answer, { ...OLLAMA, timeouts: { idleSeconds: 0.5 } });
    expect(got.ending.kind).toBe(kind);
    expect(recovered(got.calls)).toMatchObject({ path: ARGS.path, text: ARGS.content });
    expect(parseArgs(got.calls[0].args).ok).toBe(false);
  });

  test('"stop" in the middle of a string is a cut', async () => {
    const got = await ask(sends(withholds(markup.slice(0, markup.indexOf('😀'))), done('stop')), OLLAMA);
    expect(got).toMatchObject({ ending: { kind: 'outOfRoom', cause: 'unknown' }, withheld: undefined });
  });

  test("Ollama's own parse replaces the preview, and the next call has its own", async () => {
    const parsed = { content: 'As Ollama read it.', path: ARGS.path };
    const second = withholds(markup.slice(0, markup.indexOf('😀')));
    const got = await ask(sends(withholds(markup), calls('write_file', parsed), second, done('length')), OLLAMA);
    expect(got.calls).toMatchObject([{ args: JSON.stringify(parsed) }, { name: 'write_file' }]);
    expect(got.withheld).toBeUndefined();
  });

  test('a call with no arguments is never empty, which would mean {}', async () => {
    const got = await ask(sends(withholds(markupOf('list_files', {})), done('stop')), OLLAMA);
    expect(got.calls).toEqual([{ name: 'list_files', args: '{' }]);
  });

  test.each([[says], [thinks]])('quoted in prose, it is no call', async (shows) => {
    const got = await ask(sends(...[...markup].map(shows), shows(markup), withholds('\n'), done('stop')), OLLAMA);
    expect(got).toMatchObject({ calls: [], ending: { kind: 'normal' } });
  });
});

test.each([
  ['an array', 'edit_file', { path: 'a', edits: '[{"old_text": "x", "new_text": "y"}]' }, 'y'],
  ["Python's True", 'write_file', { path: 'a', more: 'True', content: 'y' }, 'y'],
  ['a file that quotes the markup', 'write_file', { path: 'a', content: 'y</parameter><parameter=path>b' }, 'y'],
  ['a value that closes the object', 'write_file', { path: 'a', content: 'y', more: 'true}' }, 'y'],
])('XML with %s keeps its path and text, and cannot run', async (_, name, args, text) => {
  const got = await ask(sends(withholds(xml(name, args)), done('length')), OLLAMA);
  expect(recovered(got.calls)).toMatchObject({ path: 'a', text });
  expect(parseArgs(got.calls[0].args).ok).toBe(false);
});

test.each(Object.keys(FAMILIES))('a cut call in the dialect of %s is recovered', async (family) => {
  const markup = FAMILIES[family]([{ name: 'write_file', args: ARGS }]);
  const got = await ask(sends(withholds(markup.slice(0, markup.indexOf('😀'))), done('length')), OLLAMA);
  expect(recovered(got.calls)).toMatchObject({ path: ARGS.path, text: ARGS.content.split('😀')[0], closed: false });
});

test.each([
  ['length', 'if (a) {}\n', 'if (a) {}\n'],
  ['stop', 'if (a) {}\n', 'if (a) {}\n'],
  ['stop', 'if (\uFFFD\uFFFD) {}\n', 'if (a) {'],
])('a call that Ollama closes at "%s" stays open, when its tokens are %j', async (reason, tokens, text) => {
  const markup = `<|tool_call>call:write_file{path:<|"|>a<|"|>,content:<|"|>${tokens}`;
  const closed = { tool_calls: [{ function: { name: 'write_file', arguments: { path: 'a', content: 'if (a) {' } } }] };
  const got = await ask(sends(withholds(markup), line({ message: closed, done: true, done_reason: reason })), OLLAMA);
  expect(got).toMatchObject({ ending: { kind: 'outOfRoom' }, withheld: undefined });
  expect(recovered(got.calls)).toMatchObject({ path: 'a', text, closed: false });
});

test('a cut call in unknown markup is reported as withheld', async () => {
  const unknown = `<|tool_call_start|>[write_file(path="notes/calls.md", content="${xml('list_files', {})}`;
  const got = await ask(sends(withholds(unknown, 1), done('length', 10, unknown.length)), OLLAMA);
  expect(got).toMatchObject({ calls: [], withheld: true });
});

test('a cut in prose is not reported as withheld', async () => {
  const got = await ask(sends(says('word ').repeat(40), done('length', 10, 40)), OLLAMA);
  expect(got).toMatchObject({ ending: { kind: 'outOfRoom' }, withheld: undefined });
});

test('withheld tokens count as progress, so the wait that ends is the idle one', async () => {
  const got = await ask(stalls(withholds('<|call|>')), { ...OLLAMA, timeouts: { idleSeconds: 0.2 } });
  expect(got.ending).toEqual({ kind: 'interrupted', cause: 'idle' });
});
