import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { AS_TEXT, asText } from '../../../test/support/callsAsText';
import { parseArgs } from '../../session/parseArgs';
import { TextCallReader } from './textCalls';

const SEEDED = { seed: 13, numRuns: 300 };
const properties = { path: { type: 'string' }, content: { type: 'string' }, more: { type: 'boolean' } };
const TOOL = { name: 'write_file', description: '', parameters: { properties } };
const ARGS = { path: 'a', content: 'x\n', more: true };
const [HERMES, XML, BARE] = ['hermes', 'xml', 'bare'].map((format) => asText(format, 'write_file', ARGS));

/** What a reply that ended normally after these chunks comes to. */
function read(chunks: string[]) {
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
  if (reader.isLeftOpen) reader.giveUp();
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
const content = joined('a', ' ', '\n', '"', '\\', '{', '}', '<', '😀', '```', '</tool_call>', '</function>', BARE);
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
const format = fc.constantFrom(...Object.keys(AS_TEXT));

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
  // The first value has lost its closing tag, and would swallow the second call.
  `<function=write_file><parameter=content>x</function><function=write_file><parameter=path>b</parameter></function>`,
])('%j stays text, all of it', (text) => {
  expect([read([text]), read([...text])]).toEqual(Array(2).fill({ text, calls: [] }));
});

test('calls arrive as they were meant, in any chunks', () => {
  const holds = (texts, name, lengths) => {
    const calls = texts.map((text) => ({ path: 'a', content: text }));
    const reply = calls.map((args) => asText(name, 'write_file', args)).join('\n');
    expect(read(chunked(reply, lengths))).toEqual({ text: '', calls });
  };
  fc.assert(fc.property(fc.array(content, { maxLength: 3 }), format, sizes, holds), SEEDED);
});

test('any text gives the same result in any chunks, and loses nothing if it has no call', () => {
  const bits = [HERMES, XML, BARE, HERMES.slice(0, 60), XML.slice(0, 50), '\n', '\n', '```', '`', 'So', '<', '{', '}'];
  const reply = fc.array(fc.constantFrom(...bits, '> ', '</parameter>', '</function>', ' '.repeat(140)));
  const holds = (parts, lengths) => {
    const text = parts.join('');
    const whole = read([text]);
    expect(read(chunked(text, lengths))).toEqual(whole);
    if (whole.calls.length === 0) expect(whole.text).toBe(text);
  };
  fc.assert(fc.property(reply, sizes, holds), { ...SEEDED, numRuns: 3_000 });
});

test('no prefix of a call has arguments that parse, even if the server calls the ending normal', () => {
  const holds = (text, name, lengths) => {
    const markup = asText(name, 'write_file', { path: 'a', content: text }).replace(/\n<\/tool_call>$/, '');
    for (let end = 0; end < markup.length; end++) {
      const { calls } = read(chunked(markup.slice(0, end), lengths));
      expect(calls.filter((args) => args !== 'does not parse')).toEqual([]);
    }
  };
  fc.assert(fc.property(content, format, sizes, holds), { ...SEEDED, numRuns: 30 });
});

test.each([
  ['near openings', (n) => '<tool_call> {"name" <'.repeat(n)],
  ['blanks after a call', (n) => HERMES + ' '.repeat(n * 20)],
  ['a long JSON value', (n) => asText('hermes', 'write_file', { content: 'line {"}\n'.repeat(n) })],
  ['a long XML value', (n) => asText('xml', 'write_file', { content: 'line\n</param'.repeat(n) })],
])('the text that is searched grows linearly with %s', (_name, replyOf) => {
  const searched = (text: string): number => {
    const exec = vi.spyOn(RegExp.prototype, 'exec');
    read(chunked(text, [3]));
    const inputs = exec.mock.calls.map(([input]) => input);
    exec.mockRestore();
    return inputs.reduce((sum, input) => sum + input.length, 0);
  };
  expect(searched(replyOf(800))).toBeLessThan(5 * searched(replyOf(200)));
});
