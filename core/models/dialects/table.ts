// How each model family writes a call, after its chat template. pattern.ts explains the notation.
import type { Parts } from './pattern';

export interface Dialect {
  /** Up to the first argument. Where the arguments are an object, that includes its brace. */
  opening: Parts;
  /** Without either of these, the arguments are JSON. */
  tags?: Tags;
  /** The arguments are like JSON, but keys are bare, and strings stand unescaped between two of these. */
  quote?: string;
  /** What must follow the arguments for the call to be whole. */
  closing?: Parts;
  /** What may follow a whole call. A server keeps some of it back. */
  trailers: string[];
  /** No tag shows that a call is meant, so it must begin a line and name a tool. */
  isBare?: boolean;
}

/** Each argument is in tags of its own. A string stands unescaped, and any other value is JSON. */
export interface Tags {
  /** KEY is the argument's name. WORD, if it is there, says whether the value is a string. */
  before: Parts;
  after: Parts;
  /** A value that holds this has swallowed the next argument, or quotes the markup. */
  stray: string;
}

const JSON_CALL: Parts = ['{ "name" : "NAME" , ', ['"arguments"', '"parameters"'], ' : {'];
const JSON_CALL_END: Parts = [['}', ', "id" : "WORD" }']];
const MAYBE_LIST = ['', '[ '];
const LIST_MARKS = [',', ']'];

const HERMES_TAGS = ['<tool_call> ', '<tools> ', '<function_call> '];
const HERMES_ENDS = ['</tool_call>', '</tools>', '</function_call>'];

const DEEPSEEK_CALL: Parts = [['<｜tool▁calls▁begin｜> ', ''], '<｜tool▁call▁begin｜> '];
const DEEPSEEK_ENDS = ['<｜tool▁call▁end｜>', '<｜tool▁calls▁end｜>'];
const DSML_BLOCKS = ['tool_calls', 'function_calls', 'calls'];

const HARMONY_ARGUMENTS: Parts = [[' <|constrain|> ', ' '], 'WORD <|message|> {'];
const HARMONY_ENDS = ['<|call|>', '<|end|>'];

/** Where two openings fit, the first wins. */
export const DIALECTS: Record<string, Dialect> = {
  Hermes: {
    opening: [HERMES_TAGS, MAYBE_LIST, ...JSON_CALL],
    closing: JSON_CALL_END,
    trailers: [...HERMES_ENDS, ...LIST_MARKS],
  },
  'bare JSON': {
    opening: [MAYBE_LIST, ...JSON_CALL],
    closing: JSON_CALL_END,
    trailers: [...HERMES_ENDS, ...LIST_MARKS, ';'],
    isBare: true,
  },
  'Llama python_tag': {
    opening: ['<|python_tag|> ', ...JSON_CALL],
    closing: JSON_CALL_END,
    trailers: [';', '<|eom_id|>'],
  },
  'Llama function tag': {
    opening: [[...HERMES_TAGS, ''], '<function=NAME> {'],
    trailers: ['</function>', ...HERMES_ENDS, '<|eom_id|>'],
  },
  'Qwen XML': {
    opening: [[...HERMES_TAGS, ''], '<function=NAME>STOP ', ['<parameter=', '</function>']],
    // One line break on each side of a value belongs to the markup.
    tags: { before: ['<parameter=KEY>', ['\n', '']], after: [['\n', ''], '</parameter>'], stray: '<parameter=' },
    closing: ['</function>'],
    trailers: HERMES_ENDS,
  },
  GLM: {
    opening: ['<tool_call> NAMESTOP ', ['<arg_key>', '</tool_call>']],
    tags: { before: ['<arg_key> KEY </arg_key> <arg_value>'], after: ['</arg_value>'], stray: '<arg_key>' },
    closing: ['</tool_call>'],
    trailers: [],
  },
  MiniMax: {
    opening: [['<minimax:tool_call> ', ''], '<invoke name="NAME">STOP ', ['<parameter', '</invoke>']],
    tags: { before: ['<parameter name="KEY">'], after: ['</parameter>'], stray: '<parameter name=' },
    closing: ['</invoke>'],
    trailers: ['</minimax:tool_call>'],
  },
  'DeepSeek DSML': {
    opening: [[...DSML_BLOCKS.map((block) => `<｜DSML｜ ${block}> `), ''], '<｜DSML｜ invoke name="NAME">'],
    tags: {
      before: ['<｜DSML｜ parameter name="KEY"', [' string="WORD">', '>']],
      after: ['</｜DSML｜ parameter>'],
      stray: '<｜DSML｜ parameter',
    },
    closing: ['</｜DSML｜ invoke>'],
    trailers: DSML_BLOCKS.map((block) => `</｜DSML｜ ${block}>`),
  },
  'DeepSeek V3.1': {
    opening: [...DEEPSEEK_CALL, 'NAME <｜tool▁sep｜> {'],
    trailers: DEEPSEEK_ENDS,
  },
  'DeepSeek R1': {
    opening: [...DEEPSEEK_CALL, 'function<｜tool▁sep｜>NAME ```WORD {'],
    trailers: ['```', ...DEEPSEEK_ENDS],
  },
  'gpt-oss': {
    opening: [['<|start|>assistant', ''], '<|channel|>WORD to=', ['functions.', ''], 'NAME', ...HARMONY_ARGUMENTS],
    trailers: HARMONY_ENDS,
  },
  'gpt-oss, recipient first': {
    opening: [['<|start|>assistant ', ''], 'to=functions.NAME <|channel|>WORD', ...HARMONY_ARGUMENTS],
    trailers: HARMONY_ENDS,
  },
  Mistral: {
    opening: ['[TOOL_CALLS] NAME', ['[CALL_ID]WORD[ARGS]', '[ARGS]', ''], ' {'],
    trailers: [],
  },
  'Mistral, as a list': {
    opening: ['[TOOL_CALLS] ', MAYBE_LIST, ...JSON_CALL],
    closing: JSON_CALL_END,
    trailers: LIST_MARKS,
  },
  'Kimi K2': {
    opening: [
      ['<|tool_calls_section_begin|> ', ''],
      '<|tool_call_begin|> ',
      ['functions.', ''],
      'KEY:WORD <|tool_call_argument_begin|> {',
    ],
    trailers: ['<|tool_call_end|>', '<|tool_calls_section_end|>'],
  },
  'Gemma 4': {
    opening: ['<|tool_call> call:NAME {'],
    quote: '<|"|>',
    trailers: ['<tool_call|>', '<|tool_response>'],
  },
};
