// A server's own id for a call goes back to it, because signatures can be tied to that id.
import type { AnsweredCall, Message } from './types';

/** Puts the servers' ids in place of Holdfast's. An id that is missing or was used before is not taken. */
export function withServerIds(messages: Message[], idsIn: (signed: unknown) => (string | undefined)[]): Message[] {
  const used = new Set<string>();
  const renamed = (call: AnsweredCall, id: string | undefined): AnsweredCall => {
    if (!id || used.has(id)) return call;
    used.add(id);
    return { ...call, id };
  };
  return messages.map((message) => {
    if (message.role === 'user') return message;
    const ids = idsIn(message.signed);
    return { ...message, calls: message.calls.map((call, index) => renamed(call, ids[index])) };
  });
}
