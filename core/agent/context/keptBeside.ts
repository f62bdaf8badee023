// What goes beside a summary word for word, because no summary can be trusted with it.
import { clip } from '../../base/headAndTail';
import { describeSize, plural } from '../../base/text';
import { taggedAnchor } from '../../salvage/anchor';
import { tasksIn } from '../../session/selectors';
import type { Entry, Session } from '../../session/types';

/** Less of a message than this says nothing. */
const LEAST_OF_A_MESSAGE = 200;

interface Kept {
  text: string;
  /** Some of the user's words did not fit. */
  cut: boolean;
}

export function keptBeside({ history, changes, drafts }: Session, upTo: number, room: number): Kept {
  const summarised = history.slice(0, upTo);
  const tasks = tasksIn(summarised)?.map(({ text, status }) => `- [${status}] ${text}`) ?? [];
  const changed = [...new Set(changes.filter(({ undone }) => !undone).map(({ path }) => path))];
  const state = [
    tasks.length > 0 ? clip(`Your task list:\n${tasks.join('\n')}`, room / 2) : '',
    changed.length > 0 ? clip(`Files changed so far: ${changed.join(', ')}`, room / 8) : '',
  ].filter(Boolean);
  const waiting = drafts.map(
    ({ path, text }) =>
      `An unwritten draft of ${path} is waiting (${describeSize(text)}). It ends with:\n${taggedAnchor(text)}`,
  );
  const words = userWords(summarised, room - state.join('').length);
  return { text: [words.text, ...state, ...waiting].filter(Boolean).join('\n\n'), cut: words.cut };
}

/** Short messages are kept whole before a long one gets its share. If they are too many, the first and the latest stay. */
function userWords(entries: Entry[], room: number): Kept {
  const all = entries.flatMap((entry) => {
    if (entry.kind !== 'user') return [];
    const prompts = entry.attachments?.filter(({ kind }) => kind === 'prompt') ?? [];
    return `User: ${[entry, ...prompts].map(({ text }) => text).join('\n')}`;
  });
  const kept = [...all];
  const least = (message: string): number => Math.min(message.length, LEAST_OF_A_MESSAGE);
  let needed = all.reduce((sum, message) => sum + least(message), 0);
  while (needed > room && kept.length > 2) needed -= least(kept.splice(1, 1).join(''));

  const share = Math.max(LEAST_OF_A_MESSAGE, fairShare(kept, room));
  const shown = kept.map((message) => clip(message, share));
  const missing = all.length - kept.length;
  if (missing > 0) shown.splice(1, 0, `[${plural(missing, 'message')} left out]`);
  return {
    text: all.length > 0 ? ["The user's messages so far, which still hold:", ...shown].join('\n') : '',
    cut: missing > 0 || kept.some(({ length }) => length > share),
  };
}

/** The greatest length to which the texts can be cut so that together they fit. */
function fairShare(texts: string[], room: number): number {
  const lengths = texts.map(({ length }) => length).sort((a, b) => a - b);
  let left = room;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return room;
}
