// Replacing the older part of a conversation by a summary, in requests only: the sidebar still shows all of it.
import { clip } from '../../base/headAndTail';
import type { Message } from '../../models/types';
import { actions } from '../../session/slice';
import type { Ending, Session } from '../../session/types';
import { note, type Turn } from '../turn';
import { keptBeside } from './keptBeside';
import { cutsIn, toMessages } from './messages';
import { summarise } from './summariser';

const MAX_SUMMARY_CHARACTERS = 60_000;
const HEADING = '[The earlier conversation was summarised to make room.]';

interface Compaction {
  /** How many entries to replace. */
  upTo: number;
  /** In characters, for the summary and all that is kept beside it. */
  room: number;
  /** When excerpts may stand in for a summary that did not come. */
  makeDo: 'never' | 'ifRefused' | 'always';
  /** What the user wants kept. */
  focus?: string;
}

/** Gives the ending of the request that failed, if one did. Nothing has changed then. */
export async function compact(turn: Turn, compaction: Compaction): Promise<Ending | undefined> {
  const { store, signal } = turn;
  const { upTo, makeDo, focus } = compaction;
  const { session } = store;
  const room = Math.min(compaction.room, MAX_SUMMARY_CHARACTERS);
  const kept = keptBeside(session, upTo, (room * 2) / 3);
  const storyRoom = Math.floor(Math.max(room / 3, room - kept.text.length));

  store.dispatch(actions.waitChanged({ wait: { kind: 'compacting', since: Date.now() } }));
  const written = await summarise(turn, transcript(session, upTo, inFull), storyRoom, focus);
  store.dispatch(actions.waitChanged({}));
  if (signal.aborted) return { kind: 'stopped' };
  const failure = typeof written === 'string' ? undefined : written;
  if (failure && (makeDo === 'never' || (makeDo === 'ifRefused' && mayPass(failure)))) return failure;

  const story = clip(typeof written === 'string' ? written : transcript(session, upTo, wordsAlone), storyRoom);
  const summary = { text: [HEADING, story, kept.text].join('\n\n').trim(), story, upTo };
  store.dispatch(actions.contextTrimmed({ ...session.trim, signed: session.history.length, summary }));
  const told = [
    'Compacted the conversation.',
    failure && 'The model gave no summary, so excerpts are used.',
    kept.cut && 'Your earlier messages do not all fit word for word. Repeat what must still hold.',
  ];
  note(turn, { tone: 'info', forUser: told.filter(Boolean).join(' ') });
  return undefined;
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
