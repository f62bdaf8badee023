import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { asText, FAMILIES } from '../../../test/support/callsAsText';
import { partialArgs } from '../../salvage/recover';
import { scan } from '../../salvage/scanner';
import { parseArgs } from '../../session/parseArgs';
import { openingsIn } from './openings';
import { DIALECTS } from './table';
import { TextCallReader } from './textCalls';

const SEEDED = { seed: 13, numRuns: 300 };
const TYPES = { path: 'string', content: 'string', more: 'boolean', limit: 'integer', edits: 'array' };
const properties = Object.fromEntries(Object.entries(TYPES).map(([key, type]) => [key, { type }]));
const TOOL = { name: 'write_file', description: '', parameters: { properties } };
const ARGS = { path: 'a', content: 'x\n', more: true };
const [HERMES, XML, BARE] = ['hermes', 'xml', 'bare'].map((format) => asText(format, 'write_file', ARGS));

const spelt = (family: string, ...all: object[]) => FAMILIES[family](all.map((args) => ({ name: TOOL.name, args })));

/** The text and the arguments that these chunks come to. */
function follow(chunks: string[], endsNormally: boolean) {
  let text = '';
  let calls = [];
  const reader = new TextCallReader((name) => (name === TOOL.name ? TOOL : undefined), {
    emit(event) {
      if (event.type === 'text') text += event.text;
      else calls[event.index] = (calls[event.index] ?? '') + event.args;
    },
    retract: () => (calls = []),
  });
  for (const chunk of chunks) reader.push(chunk);
  reader.releaseProse();
  if (endsNormally && reader.isLeftOpen) reader.giveUp();
  return { text, calls };
}

function read(chunks: string[]) {
  const { text, calls } = follow(chunks, true);
  return { text, calls: calls.map((args) => (parseArgs(args).ok ? JSON.parse(args) : 'does not parse')) };
}

function chunked(text: string, sizes: number[]): string[] {
  const chunks = [];
  for (let at = 0; at < text.length; at += chunks.at(-1).length) {
    chunks.push(text.slice(at, at + sizes[chunks.length % sizes.length]));
  }
  return chunks;
}

const joined = (...bits: string[]) => fc.array(fc.constantFrom(...bits), { size: 'medium' }).map((all) => all.join(''));
const AWKWARD = [
  '\n',
  '"',
  '\\',
  '{',
  '}',
  '<',
  '</',
  '<|',
  '😀',
  '```',
  'k:',
  '</tool_call>',
  '</function>',
  '[ARGS]',
];
const content = joined('a', ' ', ...AWKWARD, BARE);
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
const edit = fc.record({ old_text: content, new_text: content, replace_all: fc.boolean() }, { noNullPrototype: true });
const anyArgs = fc.record(
  { content, more: fc.boolean(), limit: fc.integer(), edits: fc.array(edit, { maxLength: 2 }) },
  { requiredKeys: [], noNullPrototype: true },
);
const EACH_FAMILY = Object.keys(FAMILIES);

test.each([HERMES, XML, BARE, `${HERMES}\n\n`, HERMES.replace('</tool_call>', '')])('%j is a call', (markup) => {
  expect(read([`Writing.\n${markup}`])).toEqual({ text: 'Writing.\n', calls: [ARGS] });
});

test('a fence that is the whole reply explains nothing, so its call counts', () => {
  expect(read([`\`\`\`json\n${BARE}\n\`\`\``])).toEqual({ text: '', calls: [ARGS] });
});

test.each([
  `${HERMES}\nThat is how it looks.`,
  `For example:\n\`\`\`\n${HERMES}\n\`\`\``,
  `For example:\n~~~\n${XML}`,
  `For example:\n\n    ${BARE}`,
  `> ${HERMES.replaceAll('\n', '')}`,
  `Write \`${HERMES.replaceAll('\n', '')}`,
  'The tag <function=write_file> opens a call.',
  BARE.replace('write_file', 'get_weather'),
  BARE.slice(0, -1),
  `As in [${BARE}]`,
  'A <tool_call> tag, a [link](to), and [TOOL_CALLS] in a sentence.',
  `${spelt('Gemma 4', ARGS)} is a call.`,
  spelt('GLM', { content: 'x</arg_value> y' }),
  spelt('MiniMax', { content: '<parameter name="port">80</parameter>' }),
  spelt('DeepSeek DSML', { path: 'a', content: 'x' }).replace('"content"', '"path"'),
  '<function=write_file><parameter=more>true}',
  // The first value has lost its closing tag, and would swallow the second call.
  `<function=write_file><parameter=content>x</function><function=write_file><parameter=path>b</parameter></function>`,
])('%j stays text, all of it', (text) => {
  expect([read([text]), read([...text])]).toEqual(Array(2).fill({ text, calls: [] }));
});

test('every dialect of the table is tested', () => {
  const tested = EACH_FAMILY.map((family) => [...openingsIn(spelt(family, ARGS))][0].dialect);
  expect(new Set(tested).size).toBe(Object.keys(DIALECTS).length);
});

test.each(EACH_FAMILY)('%s: calls arrive as they were meant, in any chunks', (family) => {
  const holds = (calls, text, lengths) => {
    expect(read(chunked(text + spelt(family, ...calls), lengths))).toEqual({ text, calls });
  };
  const calls = fc.array(anyArgs, { minLength: 1, maxLength: 3 });
  const prose = fc.constantFrom('', 'See [a](b) <c>.\n');
  fc.assert(fc.property(calls, prose, sizes, holds), { ...SEEDED, numRuns: 40 });
});

test.each(EACH_FAMILY)('%s: cut at any offset, in any chunks, what arrived is an exact prefix', (family) => {
  const holds = (text, lengths) => {
    const args = { path: 'a', content: text };
    const markup = spelt(family, ARGS, args);
    let longest = '';
    for (let end = 0; end <= markup.length; end++) {
      const chunks = chunked(markup.slice(0, end), lengths);
      const [first, second] = follow(chunks, false).calls;
      // Even if the server calls the ending normal, no shorter call comes of it.
      const whole = read(chunks).calls.filter((call) => call !== 'does not parse');
      expect(whole).toEqual([ARGS, args].slice(0, whole.length));
      if (second === undefined) continue;
      const { content: arrived = '' } = partialArgs(scan(second));
      expect([JSON.parse(first), text.startsWith(arrived), arrived.startsWith(longest)]).toEqual([ARGS, true, true]);
      longest = arrived;
    }
    expect(longest).toBe(text);
  };
  const examples = [[AWKWARD.join(''), [1]]];
  fc.assert(fc.property(joined(...AWKWARD), sizes, holds), { ...SEEDED, numRuns: 3, examples });
});

test.each([
  ['GLM with no line breaks', spelt('GLM', ARGS).replaceAll('>\n<', '><').replace('file\n', 'file')],
  ['DSML of DeepSeek V3.2', spelt('DeepSeek DSML', ARGS).replaceAll('tool_calls', 'function_calls')],
  ['DSML of DeepSeek V4.1', spelt('DeepSeek DSML', ARGS).replaceAll('tool_', '').replaceAll('DSML｜', 'DSML｜ ')],
  ['Mistral with an id', spelt('Mistral', ARGS).replace('[ARGS]', '[CALL_ID]a1b2c3d4e[ARGS]')],
  ['a list whose special token was dropped', spelt('Mistral, as a list', ARGS).replace('[TOOL_CALLS]', '')],
  ['gpt-oss from the start of a reply', spelt('gpt-oss, recipient first', ARGS).replace('<|start|>assistant ', '')],
  ['Gemma with a JSON string', spelt('Gemma 4', ARGS).replace('path:<|"|>a<|"|>', '"path": "a"')],
])('%s is a call', (_, markup) => {
  expect([read([markup]), read([...markup])]).toEqual(Array(2).fill({ text: '', calls: [ARGS] }));
});

test('any text gives the same result in any chunks, and loses nothing if it has no call', () => {
  const bits = [HERMES, XML, BARE, HERMES.slice(0, 60), XML.slice(0, 50), '\n', '\n', '```', '`', 'So', '<', '{', '}'];
  const others = EACH_FAMILY.map((family) => spelt(family, ARGS)).flatMap((markup) => [markup, markup.slice(0, 45)]);
  const common = fc.constantFrom(...bits, '> ', '[', ',', '</parameter>', '</function>', ' '.repeat(140));
  const reply = fc.array(fc.oneof(common, fc.constantFrom(...others)));
  const holds = (parts, lengths) => {
    const text = parts.join('');
    const whole = read([text]);
    expect(read(chunked(text, lengths))).toEqual(whole);
    if (whole.calls.length === 0) expect(whole.text).toBe(text);
  };
  fc.assert(fc.property(reply, sizes, holds), { ...SEEDED, numRuns: 3_000 });
});

test.each([
  ['near openings', (n) => '<tool_call> {"name" <'.repeat(n)],
  ['blanks after a call', (n) => HERMES + ' '.repeat(n * 20)],
  ['blanks between arguments', (n) => `<function=write_file><parameter=path>a</parameter>${' '.repeat(n * 20)}`],
  ...EACH_FAMILY.map((family) => [family, (n) => spelt(family, { content: 'line {"}\n</param<|'.repeat(n) })]),
])('the characters that are looked at grow linearly with %s', (_name, replyOf) => {
  const looks = (text: string): number => {
    const spies = [vi.spyOn(String.prototype, 'charAt'), vi.spyOn(RegExp.prototype, 'exec')];
    read(chunked(text, [3]));
    const [characters, searches] = spies.map(({ mock }) => [...mock.calls]);
    for (const spy of spies) spy.mockRestore();
    return searches.reduce((sum, [input]) => sum + input.length, characters.length);
  };
  expect(looks(replyOf(200))).toBeLessThan(5 * looks(replyOf(50)));
});
