// The rules that the strictest real servers hold a chat history to.

export interface Message {
  role: string;
  content?: string | { text?: string }[] | null;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

export const textOf = ({ content }: Message): string =>
  Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');

function demand(holds: unknown, fault: string): void {
  if (!holds) throw new Error(`history: ${fault}`);
}

function wellFormed(_key: string, value: unknown): unknown {
  demand(typeof value !== 'string' || value.isWellFormed(), 'a lone surrogate');
  return value;
}

function isJsonObject(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
}

/** Throws on the first thing in `messages` that a strict server would refuse. */
export function checkHistory(messages: Message[]): void {
  const seen = new Set<string>();
  const unanswered = new Set<string | undefined>();
  for (const message of messages) {
    wellFormed('', textOf(message));
    if (message.role === 'tool') {
      demand(unanswered.delete(message.tool_call_id), 'a result without its call, or a second result');
      continue;
    }
    demand(unanswered.size === 0, 'a call without a result');
    demand(textOf(message) || message.tool_calls?.length, `an empty ${message.role} message`);
    for (const { id, function: called } of message.tool_calls ?? []) {
      demand(id && !seen.has(id), 'a missing or repeated call id');
      demand(isJsonObject(called.arguments), 'arguments that are not JSON');
      JSON.parse(called.arguments, wellFormed);
      seen.add(id);
      unanswered.add(id);
    }
  }
  demand(unanswered.size === 0, 'a call without a result');
  demand(messages.at(-1)?.role !== 'assistant', 'it ends with an assistant message');
}
