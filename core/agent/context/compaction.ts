// Replacing the older part of a conversation by a summary, in requests only: the sidebar still shows all of it.

import { clip, describeSize, fairShare, plural } from '../../base/text';
import { leakedCall } from '../../models/dialects/leaks';
import type { Emit, Message, ModelRequest } from '../../models/types';
import { taggedAnchor } from '../../salvage/anchor';
import { callsIn, tasksIn } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Ending, Entry, Session } from '../../session/types';
import { describeEnding } from '../../session/wording';
import { toolCalled } from '../../tools/respell';
import { note, type Turn, type TurnOutcome } from '../turn';
import { estimateTokens } from './budget';
import { cutsIn, toMessages } from './messages';
import { measureTurn } from './meter';

/** Less of a message than this says nothing. */
const LEAST_OF_A_MESSAGE = 200;
/** At three bytes a token, a part takes a third of the window. The rest is for the summary so far and the answer. */
const PART_BYTES_PER_WINDOW_TOKEN = 1;
const MAX_HALVINGS = 3;
const CHARACTERS_PER_WORD = 7;
const MAX_WORDS = 1_500;
const MAX_SUMMARY_CHARACTERS = 60_000;
const HEADING = '[The earlier conversation was summarised to make room.]';
const RECALL = 'Look up with recall what the summary leaves out.';

interface Compaction {
  /** How many entries to replace. */
  upTo: number;
  /** In characters, for the summary and all that is kept beside it. */
  maxChars: number;
  /** When excerpts may stand in for a summary that did not come. */
  useExcerpts: 'never' | 'ifRefused' | 'always';
  /** What the user wants kept. */
  focus?: string;
}

/** Gives the ending of the request that failed, if one did. Nothing has changed then. */
export async function compact(turn: Turn, compaction: Compaction): Promise<Ending | undefined> {
  const { store, signal } = turn;
  const { upTo, useExcerpts, focus } = compaction;
  const { session } = store;
  const maxChars = Math.min(compaction.maxChars, MAX_SUMMARY_CHARACTERS);
  const kept = keptBeside(session, upTo, (maxChars * 2) / 3);
  const maxStoryChars = Math.floor(Math.max(maxChars / 3, maxChars - kept.text.length));

  store.dispatch(actions.waitChanged({ wait: { kind: 'compacting', since: Date.now() } }));
  const written = await summarise(turn, transcript(session, upTo, inFull), maxStoryChars, focus);
  store.dispatch(actions.waitChanged({}));
  if (signal.aborted || (typeof written !== 'string' && written.kind === 'stopped')) return { kind: 'stopped' };
  const failure = typeof written === 'string' ? undefined : written;
  if (failure && (useExcerpts === 'never' || (useExcerpts === 'ifRefused' && mayPass(failure)))) return failure;

  const story = clip(typeof written === 'string' ? written : transcript(session, upTo, wordsAlone), maxStoryChars);
  const summary = {
    text: [turn.model.lean ? HEADING : `${HEADING} ${RECALL}`, story, kept.text].join('\n\n').trim(),
    story,
    upTo,
  };
  store.dispatch(actions.contextTrimmed({ ...session.trim, signed: session.history.length, summary }));
  const told = [
    'Compacted the conversation.',
    failure && 'The model gave no summary, so excerpts are used.',
    kept.cut && 'Your earlier messages do not all fit word for word. Repeat what must still hold.',
  ];
  note(turn, { tone: 'info', forUser: told.filter(Boolean).join(' ') });
  return undefined;
}

/** For the user's own command. `upTo` is the length that the history had then. */
export async function compactOnRequest(
  turn: Turn,
  upTo: number,
  maxChars: number,
  focus?: string,
): Promise<TurnOutcome> {
  const { history, trim } = turn.store.session;
  if (history.slice(trim.summary?.upTo, upTo).every(({ kind }) => kind === 'note')) {
    note(turn, { tone: 'info', forUser: 'There is nothing to compact.' });
    return 'finished';
  }
  const failure = await compact(turn, { upTo, maxChars, useExcerpts: 'never', focus });
  if (!failure) measureTurn(turn);
  else if (!turn.signal.aborted)
    note(turn, { tone: 'error', forUser: `No summary came, so nothing was changed. ${describeEnding(failure)}` });
  return failure ? 'failed' : 'finished';
}

/** Whether the same request may work later, so that waiting loses nothing. */
function mayPass(ending: Ending): boolean {
  if (ending.kind !== 'failed') return ending.kind === 'interrupted';
  return ending.problem !== 'tooLarge' && ending.problem !== 'rejected';
}

/** All that the model has in view of the first `upTo` entries. */
function transcript({ history, trim }: Session, upTo: number, retell: (message: Message) => string[]): string {
  const { upTo: from = 0, text = '', story = text } = trim.summary ?? {};
  const cutsAt = cutsIn(history, trim);
  const messages = history.slice(from, upTo).flatMap((entry, index) => toMessages(entry, cutsAt(from + index)));
  return [story, ...messages.flatMap(retell)].filter(Boolean).join('\n\n');
}

function inFull(message: Message): string[] {
  if (message.role === 'user') return [`User: ${message.text}`];
  return [...wordsAlone(message), ...message.calls.map(({ name, args, result }) => `Call: ${name} ${args}\n${result}`)];
}

/** The user's words are kept anyway. */
function wordsAlone(message: Message): string[] {
  return message.role === 'assistant' && message.text ? [`Agent: ${message.text}`] : [];
}

// Asking the model for a summary of a text of any length: a part at a time, each with the summary so far.

/** Gives the summary, or the ending of the request that brought none. */
async function summarise(turn: Turn, text: string, maxChars: number, focus?: string): Promise<string | Ending> {
  const instruction =
    'Summarise this coding session for the agent that will carry it on: what the user asked for and decided, what ' +
    'was done and learnt, which files matter, and what remains. ' +
    `Be exact, and use ${Math.min(MAX_WORDS, Math.floor(maxChars / CHARACTERS_PER_WORD))} words at most.` +
    (focus ? ` The user adds: ${clip(focus, maxChars / 2)}` : '');
  let summary = '';
  let halvings = 0;
  for (let rest = text; rest !== ''; ) {
    const part = startOf(rest, (turn.model.limits.window.tokens * PART_BYTES_PER_WINDOW_TOKEN) / 2 ** halvings);
    const soFar = summary && `The session so far:\n${clip(summary, maxChars)}\n\nIt went on:\n`;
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

async function ask({ model, store, signal, prompt }: Turn, question: string): Promise<string | Ending> {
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
  // A model that is shown calls may answer with one. Of a tool that it has made up, only the start shows that.
  const isCall = leakedCall(text, (name) => (/^\s*[<[{]/.test(text) ? name : toolCalled(name, prompt.tools)));
  if (isWritten && isCall)
    return { kind: 'failed', problem: 'rejected', message: 'The model answered with a tool call.' };
  if (isWritten && text.trim()) return text.trim();
  return ending.kind === 'normal' ? { kind: 'failed', problem: 'rejected', message: 'The reply was empty.' } : ending;
}

// What goes beside a summary word for word, because no summary can be trusted with it.

interface Kept {
  text: string;
  /** Some of the user's words did not fit. */
  cut: boolean;
}

function keptBeside({ history, changes, drafts }: Session, upTo: number, maxChars: number): Kept {
  const summarised = history.slice(0, upTo);
  const tasks = tasksIn(summarised)?.map(({ text, status }) => `- [${status}] ${text}`) ?? [];
  const changed = [...new Set(changes.filter(({ undone }) => !undone).map(({ path }) => path))];
  const read = callsIn(summarised).filter(({ result }) => result?.fileSeen?.shown);
  const skills = [...new Set(read.flatMap(({ description }) => description?.locations ?? []))].filter((path) =>
    path.endsWith('SKILL.md'),
  );
  const state = [
    skills.length > 0
      ? clip(`Skills in use. Read again any that the task still needs: ${skills.join(', ')}`, maxChars / 8)
      : '',
    tasks.length > 0 ? clip(`Your task list:\n${tasks.join('\n')}`, maxChars / 2) : '',
    changed.length > 0 ? clip(`Files changed so far: ${changed.join(', ')}`, maxChars / 8) : '',
  ].filter(Boolean);
  const waiting = drafts.map(
    ({ path, text }) =>
      `An unwritten draft of ${path} is waiting (${describeSize(text)}). It ends with:\n${taggedAnchor(text)}`,
  );
  const words = userWords(summarised, maxChars - state.join('').length);
  return { text: [words.text, ...state, ...waiting].filter(Boolean).join('\n\n'), cut: words.cut };
}

/** Short messages are kept whole before a long one gets its share. If they are too many, the first and the latest stay. */
function userWords(entries: Entry[], maxChars: number): Kept {
  const all = entries.flatMap((entry) => {
    if (entry.kind !== 'user' || entry.blocked) return [];
    const prompts = entry.attachments?.filter(({ kind }) => kind === 'prompt') ?? [];
    return `User: ${[entry, ...prompts].map(({ text }) => text).join('\n')}`;
  });
  const kept = [...all];
  const least = (message: string): number => Math.min(message.length, LEAST_OF_A_MESSAGE);
  let needed = all.reduce((sum, message) => sum + least(message), 0);
  while (needed > maxChars && kept.length > 2) needed -= least(kept.splice(1, 1).join(''));

  const share = Math.max(LEAST_OF_A_MESSAGE, fairShare(kept, maxChars));
  const shown = kept.map((message) => clip(message, share));
  const missing = all.length - kept.length;
  if (missing > 0) shown.splice(1, 0, `[${plural(missing, 'message')} left out]`);
  return {
    text: all.length > 0 ? ["The user's messages so far, which still hold:", ...shown].join('\n') : '',
    cut: missing > 0 || kept.some(({ length }) => length > share),
  };
}
