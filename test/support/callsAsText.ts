// Calls in the markup that models write into their text.

const jsonHead = (name: string) => `{"name": "${name}", "arguments": `;
const parameter = ([key, value]) =>
  `<parameter=${key}>\n${typeof value === 'string' ? value : JSON.stringify(value)}\n</parameter>\n`;

/** Each gives what comes before the arguments, the arguments, and what comes after them. */
export const AS_TEXT: Record<string, (name: string, json: string) => [string, string, string]> = {
  hermes: (name, json) => [`<tool_call>\n${jsonHead(name)}`, json, '}\n</tool_call>'],
  bare: (name, json) => [jsonHead(name), json, '}'],
  xml: (name, json) => [
    `<tool_call>\n<function=${name}>\n`,
    Object.entries(JSON.parse(json)).map(parameter).join(''),
    '</function>\n</tool_call>',
  ],
};

export const asText = (format: string, name: string, args: object): string =>
  AS_TEXT[format](name, JSON.stringify(args)).join('');

type Call = { name: string; args: object };

const toJson = (value) => JSON.stringify(value);
const asIs = (value) => (typeof value === 'string' ? value : toJson(value));
const members = (args: object, spell) => Object.entries(args).map(([key, value]) => spell(key, value));

/** Spells a reply's calls: what comes before the first, each call, what comes between two, and after the last. */
const family =
  (spell: (call: Call, index: number) => string, { before = '', between = '', after = '' } = {}) =>
  (calls: Call[]): string =>
    before + calls.map(spell).join(between) + after;

const inLines = (format: string) => family(({ name, args }) => asText(format, name, args), { between: '\n' });
const inDeepSeek = (spell: (call: Call) => string, between: string) =>
  family((call) => `<｜tool▁call▁begin｜>${spell(call)}<｜tool▁call▁end｜>`, {
    before: '<｜tool▁calls▁begin｜>',
    between,
    after: '<｜tool▁calls▁end｜>',
  });

function invocation(prefix: string, { name, args }: Call, attribute = (_value) => ''): string {
  const parameters = members(
    args,
    (key, value) => `<${prefix}parameter name="${key}"${attribute(value)}>${asIs(value)}</${prefix}parameter>`,
  );
  return [`<${prefix}invoke name="${name}">`, ...parameters, `</${prefix}invoke>\n`].join('\n');
}

function inGemma(value): string {
  if (typeof value === 'string') return `<|"|>${value}<|"|>`;
  if (Array.isArray(value)) return `[${value.map(inGemma).join()}]`;
  return typeof value === 'object'
    ? `{${members(value, (key, inner) => `${key}:${inGemma(inner)}`).join()}}`
    : `${value}`;
}

/** Several calls in one reply, as each family's chat template writes them. */
export const FAMILIES: Record<string, (calls: Call[]) => string> = {
  Hermes: inLines('hermes'),
  'bare JSON': inLines('bare'),
  'Qwen XML': inLines('xml'),
  'Llama python_tag': family(({ name, args }) => toJson({ name, parameters: args }), {
    before: '<|python_tag|>',
    between: '; ',
  }),
  'Llama function tag': family(({ name, args }) => `<function=${name}>${toJson(args)}</function>`),
  GLM: family(
    ({ name, args }) => {
      const pairs = members(args, (key, value) => `<arg_key>${key}</arg_key>\n<arg_value>${asIs(value)}</arg_value>`);
      return [`<tool_call>${name}`, ...pairs, '</tool_call>'].join('\n');
    },
    { between: '\n' },
  ),
  MiniMax: family((call) => invocation('', call), { before: '<minimax:tool_call>\n', after: '</minimax:tool_call>' }),
  'DeepSeek DSML': family((call) => invocation('｜DSML｜', call, (value) => ` string="${typeof value === 'string'}"`), {
    before: '<｜DSML｜tool_calls>\n',
    after: '</｜DSML｜tool_calls>',
  }),
  'DeepSeek V3.1': inDeepSeek(({ name, args }) => `${name}<｜tool▁sep｜>${toJson(args)}`, ''),
  'DeepSeek R1': inDeepSeek(
    ({ name, args }) => [`function<｜tool▁sep｜>${name}`, '```json', toJson(args), '```'].join('\n'),
    '\n',
  ),
  'gpt-oss': family(
    ({ name, args }) => `<|channel|>commentary to=functions.${name} <|constrain|>json<|message|>${toJson(args)}`,
    { between: '<|call|><|start|>assistant' },
  ),
  'gpt-oss, recipient first': family(
    ({ name, args }) => `<|start|>assistant to=functions.${name}<|channel|>commentary json<|message|>${toJson(args)}`,
    { between: '<|call|>' },
  ),
  Mistral: family(({ name, args }) => `[TOOL_CALLS]${name}[ARGS]${toJson(args)}`),
  'Mistral, as a list': family(({ name, args }, index) => toJson({ name, arguments: args, id: `call0000${index}` }), {
    before: '[TOOL_CALLS][',
    between: ', ',
    after: ']',
  }),
  'Kimi K2': family(
    ({ name, args }, index) =>
      `<|tool_call_begin|>functions.${name}:${index}<|tool_call_argument_begin|>${toJson(args)}<|tool_call_end|>`,
    { before: '<|tool_calls_section_begin|>', after: '<|tool_calls_section_end|>' },
  ),
  'Gemma 4': family(({ name, args }) => `<|tool_call>call:${name}${inGemma(args)}<tool_call|>`),
};
