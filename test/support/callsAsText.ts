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
