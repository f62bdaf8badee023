// The model may only replace a file that it has read all of, as it is now.

import { withLineFeeds } from '../../base/text';
import type { Decoded } from '../../protocol/writes';
import { gapsBetween, type Knowledge } from '../../session/filesSeen';
import type { FileSeen, Span } from '../../session/types';
import type { Contents } from './contents';

const GAPS_NAMED = 5;
export const NOTHING: Span = { from: 0, to: 0 };

/** `span` is the part of the text, with plain line feeds, that the model is shown. */
export function seenPart(file: string, { hash, text, format }: Decoded & { hash: string }, span: Span): FileSeen {
  return { file, hash, shown: { ...span, length: withLineFeeds(text).length, encoding: format.encoding } };
}

export function refuseIfStale(known: Knowledge | undefined, { hash }: Contents): asserts known {
  if (known?.hash === hash) return;
  const why = known ? 'it has changed since it was last read' : 'it exists and has not been read';
  throw new Error(`${why}. Read it with read_file first.`);
}

export function refuseIfPartlyRead({ whole, spans, encoding }: Knowledge, contents: Contents): void {
  if (encoding && encoding !== contents.format.encoding) {
    throw new Error('its encoding has changed since it was last read. Read it with read_file first.');
  }
  const text = withLineFeeds(contents.text);
  const gaps = whole ? [] : gapsBetween(spans, text.length);
  const [first] = gaps;
  if (!first) return;
  const named = gaps.slice(0, GAPS_NAMED).map((gap) => describeLines(text, gap));
  const more = gaps.length > GAPS_NAMED ? ' and more' : '';
  const { line, column } = placeOf(text, first.from);
  throw new Error(
    `this would replace text that you have not seen: ${named.join(', ')}${more}.\n` +
      `Use edit_file, or call read_file with offset ${line}${column > 0 ? ` and column ${column}` : ''} ` +
      'and write in a later reply, once you have seen all of the file.',
  );
}

function describeLines(text: string, { from, to }: Span): string {
  const [first, last] = [placeOf(text, from), placeOf(text, to - 1)];
  const lines = first.line === last.line ? `line ${first.line}` : `lines ${first.line}–${last.line}`;
  return first.column > 0 ? `${lines} (from column ${first.column})` : lines;
}

/** Counted as read_file counts: lines from 1, columns from 0. */
function placeOf(text: string, offset: number): { line: number; column: number } {
  const before = text.slice(0, offset);
  return { line: before.split('\n').length, column: offset - before.lastIndexOf('\n') - 1 };
}
