// Asking the model for a summary of a text of any length: a part at a time, each with the summary so far.
import { clip } from '../../base/headAndTail';
import type { Emit, ModelRequest } from '../../models/types';
import { actions } from '../../session/slice';
import type { Ending } from '../../session/types';
import type { Turn } from '../turn';
import { estimateTokens } from './budget';

/** At three bytes a token, a part takes a third of the window. The rest is for the summary so far and the answer. */
const PART_BYTES_PER_WINDOW_TOKEN = 1;
const MAX_HALVINGS = 3;
const CHARACTERS_PER_WORD = 7;
const MAX_WORDS = 1_500;

/** Gives the summary, or the ending of the request that brought none. */
export async function summarise(turn: Turn, text: string, room: number, focus?: string): Promise<string | Ending> {
  const instruction =
    'Summarise this coding session for the agent that will carry it on: what the user asked for and decided, what ' +
    'was done and learnt, which files matter, and what remains. ' +
    `Be exact, and use ${Math.min(MAX_WORDS, Math.floor(room / CHARACTERS_PER_WORD))} words at most.` +
    (focus ? ` The user adds: ${clip(focus, room / 2)}` : '');
  let summary = '';
  let halvings = 0;
  for (let rest = text; rest !== ''; ) {
    const part = startOf(rest, (turn.model.limits.window.tokens * PART_BYTES_PER_WINDOW_TOKEN) / 2 ** halvings);
    const soFar = summary && `The session so far:\n${clip(summary, room)}\n\nIt went on:\n`;
    const answer = await ask(turn, `${soFar}${part}\n\n${instruction}`);
    if (typeof answer === 'string') [summary, rest] = [answer, rest.slice(part.length)];
    else if (answer.kind !== 'failed' || answer.problem !== 'tooLarge' || halvings++ === MAX_HALVINGS) return answer;
  }
  return summary;
}

/** As much of the text as takes about `bytes`. */
function startOf(text: string, bytes: number): string {
  const start = text.slice(0, Math.ceil(bytes));
  return start.slice(0, Math.ceil(start.length * Math.min(1, bytes / Buffer.byteLength(start))));
}

async function ask({ model, store, signal }: Turn, question: string): Promise<string | Ending> {
  const { output, window } = model.limits;
  const left = window.tokens - estimateTokens([], model.name, Buffer.byteLength(question));
  const request: ModelRequest = {
    system: 'You write summaries of coding sessions.',
    messages: [{ role: 'user', text: question.toWellFormed() }],
    tools: [],
    maxOutputTokens: Math.min(output.tokens, Math.ceil(Math.max(left * 0.9, window.tokens / 4))),
  };
  let text = '';
  const take: Emit = (event) => {
    if (event.type === 'text') text += event.text;
  };
  const { ending, usage, cost } = await model.stream(request, take, signal);
  store.dispatch(actions.spentAside({ usage, cost }));
  // Asking again would only run out of room again, and the start of a summary says more than excerpts do.
  const isWritten = ending.kind === 'normal' || ending.kind === 'outOfRoom';
  if (isWritten && text.trim()) return text.trim();
  return ending.kind === 'normal' ? { kind: 'failed', problem: 'rejected', message: 'The reply was empty.' } : ending;
}
