import { expect, test } from 'vitest';
import { leakedCall } from './leaks';

const known = (name) => (name === 'write_file' ? name : undefined);
const CALL = '{"name": "write_file", "arguments": {"path": "a", "content": "`x`"}}';
const fenced = (text) => `\`\`\`json\n${text}\n\`\`\``;

test.each([
  `I will write it.\n<tool_call>\n${CALL}\n</tool_call>`,
  `<tool_call>${CALL.slice(0, 40)}`,
  'Now:\n<function=write_file>\n<parameter=path>a</parameter>\n</function>',
  '<invoke name="write_file">\n<parameter name="path">a</parameter>',
  `<tool_call>[${CALL}]</tool_call>`,
  `[TOOL_CALLS] [${CALL}]`,
  '[TOOL_CALLS]write_file[ARGS]{"path":"a"}',
  `I will write it.\n${CALL}`,
  '<｜tool▁call▁begin｜>function<｜tool▁sep｜>write_file\n{}',
  '<|channel|>commentary to=functions.write_file <|message|>{}',
  '<|tool_call>call:write_file{path:<|"|>a<|"|>}<tool_call|>',
  '<start_function_call>call:write_file{path:<escape>a<escape>}<end_function_call>',
  '<|tool_call_begin|>functions.write_file:0<|tool_call_argument_begin|>{}',
  '<|tool_call_start|>[write_file(path="a")]<|tool_call_end|>',
  '<｜DSML｜invoke name="write_file">\n</｜DSML｜invoke>\nDone.',
  '<tool_call>write_file\n<arg_key>path</arg_key>',
  '<|tool_call|>[{"name": "write_file", "arguments": "{}"}] Done.',
  'Creating it.\n<write_file>\n<path>a</path>\n</write_file>',
  '<write_file path="a">x</write_file>',
  '```tool_code\nprint(write_file(path="a"))\n```',
  'Action: write_file\nAction Input: {}',
  `${CALL}\nI have written it.`,
  CALL,
  CALL.slice(0, 45),
  fenced(CALL),
])('a leaked call is noticed: %j', (text) => {
  expect(leakedCall(text, known)).toBe('write_file');
});

test.each([
  '',
  'The <write_file> tag is not used here, and write_file(path="a") is Python.',
  'I used write_file, inside <tool_call> tags.',
  'After <tool_call> write_file is named.',
  `A call looks like this:\n${fenced(`<tool_call>${CALL}</tool_call>`)}`,
  `${fenced(CALL)}\nThat is the format.`,
  `${CALL} is what a call looks like.`,
  'Write `<function=write_file><parameter=path>` to begin.',
  CALL.replace('write_file', 'get_weather'),
  '{"name": "write_file", "version": "1.0.0"}',
])('an explanation is not taken for a call: %j', (text) => {
  expect(leakedCall(text, known)).toBeUndefined();
});
