import fc from 'fast-check';
import { expect, test } from 'vitest';
import { respell } from './respell';
import { builtInTools, toolSpec } from './toolbox';

const KIT = { name: 'mcp__kit__add', parameters: { type: 'object', properties: { count: { type: 'integer' } } } };
const TOOLS = [...builtInTools.map(toolSpec), KIT];
const EDIT = { old_text: 'a', new_text: 'b' };

function check(name: string, args: string | object) {
  const respelt = respell({ name, args: typeof args === 'string' ? args : JSON.stringify(args) }, TOOLS);
  return [respelt.name, respelt.parsed.ok ? JSON.parse(respelt.args) : 'refused'];
}

test.each([
  ['Write_File', { path: 'a', content: 'b' }, 'write_file', { path: 'a', content: 'b' }],
  ['functions.create_file', { filePath: 'a', file_text: 'b' }, 'write_file', { path: 'a', content: 'b' }],
  [
    'default_api:Bash',
    { cmd: 'ls', workdir: 'x', is_background: 'False' },
    'run_command',
    { command: 'ls', cwd: 'x', background: false },
  ],
  ['read_file', { path: '12', offset: '2', limit: ' 3' }, 'read_file', { path: '12', offset: 2, limit: 3 }],
  [
    'str_replace',
    { file_path: 'f', old_string: 'a', new_string: 'b', replace_all: 'true' },
    'edit_file',
    { path: 'f', edits: [{ ...EDIT, replace_all: true }] },
  ],
  ['edit_file', { path: 'f', edits: { oldText: 'a', newText: 'b' } }, 'edit_file', { path: 'f', edits: [EDIT] }],
  ['edit_file', { path: 'f', edits: JSON.stringify([EDIT]) }, 'edit_file', { path: 'f', edits: [EDIT] }],
  ['write_file', '{"path":"a","content":"1\n\t2,}",\n}', 'write_file', { path: 'a', content: '1\n\t2,}' }],
  ['write_file', '{"path":"a\\/b","content":"\\d\\. \\user"}', 'write_file', { path: 'a/b', content: '\\d\\. \\user' }],
  ['write_file', { path: ': a', content: '"a": 1, "a": 2' }, 'write_file', { path: ': a', content: '"a": 1, "a": 2' }],
  ['list_files', ' ', 'list_files', {}],
  ['MCP__kit__add', { count: '2', Count: '3' }, 'mcp__kit__add', { count: 2, Count: '3' }],
])('%s %j is read as meant', (name, args, ...meant) => {
  expect(check(name, args)).toEqual(meant);
});

test.each([
  ['write_file', { path: 'a', file: 'b', content: '' }],
  ['run_command', { command: 'ls', timeout: 5_000, background: 'maybe' }],
  ['read_file', { path: 'a', offset: '0x10', limit: '' }],
  ['edit_file', { path: 'f', edits: '[{"old_text":"a","new_text":"b"}' }],
  ['mcp__other__read_file', { path: 'a' }],
  ['constructor', {}],
  ['staging.exec', { command: 'ls' }],
  ['remote:run_command', { command: 'ls' }],
  ['edit_file', { path: 'f', edits: '[{"old_text":"a","new_text":"b","new_text":"c"}]' }],
])('%s %j has no one meaning, and stays as it is', (name, args) => {
  expect(check(name, args)).toEqual([name, args]);
});

test.each([
  '',
  '{"path":"a","content":"say "hi""}',
  '{"path":"a","content":"b",',
  '{"path":"a","content":"b\n',
  '{"path":"a","content":"b\\"}',
  '{,}',
])('%j is never completed or guessed at', (args) => {
  expect(check('write_file', args)).toEqual(['write_file', 'refused']);
});

test.each([
  [String.raw`"content":"\b\d+"`, String.raw`\d is no JSON escape`],
  [String.raw`"content":"C:\data\new"`, String.raw`\d is no JSON escape`],
  [String.raw`"content":"\d \\ \u00e9"`, String.raw`\d is no JSON escape`],
  [String.raw`"content":"It\'s"`, String.raw`\' is no JSON escape`],
  ['"content":"x","path":"b"', 'the key "path" is given twice'],
  ['"content":"x","\\u0070ath" :"b",', 'the key "path" is given twice'],
  [String.raw`"content":"x","a":[{"\\":1,"\\":2}]`, 'is given twice'],
])('%s has two readings, and is refused with the reason', (rest, reason) => {
  const { parsed } = respell({ name: 'write_file', args: `{"path":"a",${rest}}` }, TOOLS);
  expect(parsed).toMatchObject({ ok: false, error: expect.stringContaining(reason) });
});

const text = fc.string({ unit: fc.constantFrom(...'"\\\n\t,{}[]:u1 ', '😀', 'true') });
const validCall = fc.oneof(
  fc.record({ name: fc.constant('write_file'), args: fc.record({ path: text, content: text, more: fc.boolean() }) }),
  fc.record({ name: fc.constant('read_file'), args: fc.record({ path: text, offset: fc.nat() }) }),
  fc.record({ name: fc.constant('run_command'), args: fc.record({ command: text, cwd: text }) }),
  fc.record({
    name: fc.constant('edit_file'),
    args: fc.record({ path: text, edits: fc.array(fc.record({ old_text: text, new_text: text })) }),
  }),
);

test('a valid call is unchanged, and a cut one is never accepted, however sloppily it was spelt', () => {
  fc.assert(
    fc.property(validCall, fc.nat(2), fc.boolean(), ({ name, args: value }, indent, rawBreaks) => {
      const args = JSON.stringify(value, null, indent);
      expect(respell({ name, args }, TOOLS)).toMatchObject({ name, args });
      const sent = rawBreaks ? args.replace(/\\./g, (escaped) => (escaped === '\\n' ? '\n' : escaped)) : args;
      expect(respell({ name, args: sent }, TOOLS).parsed).toEqual({ ok: true, args: value });
      const cuts = Array.from({ length: sent.length }, (_, at) => sent.slice(0, at));
      expect(cuts.filter((cut) => respell({ name, args: cut }, TOOLS).parsed.ok)).toEqual([]);
    }),
    { seed: 11, numRuns: 150 },
  );
});
