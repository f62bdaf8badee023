// Stored conversations of any length, in the journal's own format.

import { createSession } from '../../../core/journal/sessions';
import { actions, emptySession, type SessionAction } from '../../../core/session/slice';

export const LONG = 5_000;

const DELTAS_PER_REPLY = 10;

export const lastWords = (messages: number): string => `That was message ${messages}.`;

/** A question, and an answer in Markdown that is message number `n`. */
function exchange(n: number): SessionAction[] {
  const answer = [
    `Stage ${n} reads its **drag** from the table in \`ballistics.py\`, and scales it by the speed:`,
    `\`\`\`python\ndef drag_${n}(speed):\n    return TABLE[${n}] * speed ** 2\n\`\`\``,
    '- The table is in metric units.\n- A negative speed is not checked.',
    lastWords(n),
  ].join('\n\n');
  const pieces = answer.match(new RegExp(`.{1,${Math.ceil(answer.length / DELTAS_PER_REPLY)}}`, 'gs')) ?? [];
  return [
    actions.userSpoke({ kind: 'user', id: `user${n}`, text: `Where does stage ${n} get its drag from?` }),
    actions.turnStarted(),
    actions.replyStarted({ id: `reply${n}`, model: 'scripted' }),
    ...pieces.map((text) => actions.replyGrew({ text })),
    actions.replyEnded({ ending: { kind: 'normal' } }),
    actions.replySettled(),
    actions.turnEnded(),
  ];
}

/** Stores a conversation, and returns its id, which is also its title. */
export function storeConversation(home: string, workspace: string, messages: number): string {
  const id = `${messages}-messages`;
  const store = createSession({ home, roots: [workspace] }, emptySession(id));
  store.dispatch(actions.titled({ title: id }));
  for (let n = 2; n <= messages; n += 2) for (const action of exchange(n)) store.dispatch(action);
  store.close();
  return id;
}
