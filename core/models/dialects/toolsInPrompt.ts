// For a server that refuses `tools`: the prompt describes them, and calls and results travel as text.
import type { Message, ModelRequest, ToolSpec } from '../types';

/** A call in the markup that most open models were trained on. `args` is the text of a JSON object. */
export function callAsText(name: string, args: string): string {
  return `<tool_call>\n{"name": ${JSON.stringify(name)}, "arguments": ${args}}\n</tool_call>`;
}

export function withToolsInPrompt(request: ModelRequest): ModelRequest {
  const { system, messages, tools } = request;
  const described = tools.length > 0 ? `${system}\n\n${describeTools(tools)}`.trimStart() : system;
  return { ...request, system: described, messages: messagesAsText(messages), tools: [] };
}

function describeTools(tools: ToolSpec[]): string {
  return [
    'You have these tools:',
    ...tools.map((tool) => JSON.stringify(tool)),
    '',
    'To use one, end your reply with a call in this form, outside any code fence:',
    callAsText('tool_name', '{"argument": "value"}'),
    'Write nothing after your calls. Their results come in the next message.',
  ].join('\n');
}

function messagesAsText(messages: Message[]): Message[] {
  const told: Message[] = [];
  for (const message of messages.flatMap(withCallsAsText)) {
    const last = told.at(-1);
    if (message.role === 'user' && last?.role === 'user') {
      told[told.length - 1] = { ...message, text: `${last.text}\n\n${message.text}` };
    } else told.push(message);
  }
  return told;
}

function withCallsAsText(message: Message): Message[] {
  if (message.role === 'user' || message.calls.length === 0) return [message];
  const { text, reasoning, calls } = message;
  const said = [text.trimEnd(), ...calls.map(({ name, args }) => callAsText(name, args))].filter(Boolean);
  const results = calls.map(({ result }) => `<tool_response>\n${result}\n</tool_response>`);
  return [
    { role: 'assistant', text: said.join('\n'), reasoning, calls: [] },
    { role: 'user', text: results.join('\n') },
  ];
}
