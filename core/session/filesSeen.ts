// What the model knows of a file, worked out from what it was shown and what it wrote.

import { type Carrier, paged } from './paging';
import { allEntries, firstUnseen } from './selectors';
import type { Draft, Entry, FileSeen, Session, Span, Trim } from './types';

/** An output of at most this many characters is never shortened to make room. */
export const SHORT_OUTPUT = 600;

/** Older journals hold no spans. There, only the last line of a page tells it from a whole file. */
const OLD_PAGE_MARK = /\n\[(?:Lines \d+–\d+ of \d+|Line \d+ goes on)\./;

/** The version of a file that the model last read or wrote, and how much of it the model knows. */
export interface Knowledge {
  hash: string;
  /** The encoding that it was read in. The same bytes are another text in another one. */
  encoding?: string;
  whole: boolean;
  spans: Span[];
}

export function knowledgeOf(session: Session, file: string): Knowledge | undefined {
  const writes = new Map(
    session.changes.filter((change) => change.file === file).map((change) => [change.callId, change]),
  );
  let known: Knowledge | undefined;
  for (const entry of allEntries(session)) {
    for (const carrier of carriersIn(entry)) {
      if (carrier.fileSeen?.file !== file) continue;
      const { callId } = carrier;
      const { fileSeen = carrier.fileSeen, text } = paged(carrier, entry.kind === 'note' ? undefined : entry.maxChars);
      const write = callId && !fileSeen.shown && writes.get(callId);
      if (write) {
        // The model knows what it changed, so it knows all of the result if it knew all that was there.
        const whole = write.before === null || (known?.hash === write.before && known.whole);
        known = {
          hash: fileSeen.hash,
          encoding: write.before === null ? undefined : known?.encoding,
          whole,
          spans: [],
        };
      } else {
        // The results of the current reply have not been sent yet.
        known = afterShowing(known, fileSeen, text, entry !== session.reply && !fileSeen.dropped);
      }
    }
  }
  return known;
}

function afterShowing(
  earlier: Knowledge | undefined,
  { hash, shown }: FileSeen,
  text: string,
  arrived: boolean,
): Knowledge {
  const encoding = shown?.encoding;
  const sameText = earlier?.hash === hash && (earlier.encoding ?? encoding) === encoding;
  const known = sameText ? { ...earlier, encoding } : { hash, encoding, whole: false, spans: [] };
  if (!arrived || known.whole) return known;
  if (!shown) return { ...known, whole: !OLD_PAGE_MARK.test(text) };
  const spans = [...known.spans, shown];
  return { ...known, spans, whole: gapsBetween(spans, shown.length).length === 0 };
}

/** The parts of a text of `length` characters that no span covers, in order. */
export function gapsBetween(spans: Span[], length: number): Span[] {
  const gaps: Span[] = [];
  let covered = 0;
  const filled = spans.filter(({ from, to }) => from < to).sort((a, b) => a.from - b.from);
  for (const { from, to } of [...filled, { from: length, to: length }]) {
    if (from > covered) gaps.push({ from: covered, to: from });
    covered = Math.max(covered, to);
  }
  return gaps;
}

/** Whether the model has to read a draft's target before the draft may be written. */
export function mustReadFirst(session: Session, { file, targetHash, edit }: Draft): boolean {
  if (targetHash === null || edit) return false;
  const known = knowledgeOf(session, file);
  return known?.hash !== targetHash || !known.whole;
}

/** For the reducer: marks the sightings that `trim` takes out of the request before the model has answered them. */
export function markDropped(history: Entry[], { outputs, summary }: Trim): void {
  const unseen = firstUnseen(history);
  for (const [index, entry] of history.entries()) {
    if (index < unseen || entry.kind === 'note') continue;
    for (const { fileSeen, text } of carriersIn(entry)) {
      const dropped = index < (summary?.upTo ?? 0) || (index < outputs && text.length > SHORT_OUTPUT);
      if (fileSeen && dropped) fileSeen.dropped = true;
    }
  }
}

function carriersIn(entry: Entry): (Carrier & { callId?: string })[] {
  if (entry.kind === 'user') return entry.attachments ?? [];
  if (entry.kind === 'note') return [{ text: entry.forModel ?? '', fileSeen: entry.fileSeen }];
  return entry.calls.map(({ id, result }) => ({ text: result?.text ?? '', fileSeen: result?.fileSeen, callId: id }));
}
