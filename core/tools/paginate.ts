// One page of a text, with a last line that says how to get the next.
import { countLines, plural } from '../base/text';
import type { Span, ToolResult } from '../session/types';

const PAGE_LINES = 2_000;

/** `offset` is the first line, from 1. `column` is where in it to begin, from 0. */
export interface Place {
  offset?: number;
  limit?: number;
  column?: number;
}

export function paginate(
  text: string,
  { offset, limit, column = 0 }: Place,
  room: number,
): ToolResult & { span: Span } {
  if (text === '') return { text: '[The file is empty.]', summary: 'Empty', span: { from: 0, to: 0 } };
  const lines = countLines(text);
  const first = offset || 1;
  if (first > lines) throw new Error(`offset ${first} is past its end; it has ${plural(lines, 'line')}`);

  const start = afterLines(text, 0, first - 1);
  const from = start + column;
  const wanted = text.slice(from, afterLines(text, start, limit || PAGE_LINES));
  const fitting = wanted.length <= room ? wanted : wanted.slice(0, wanted.lastIndexOf('\n', room - 1) + 1);
  if (fitting === '' && wanted !== '') {
    return {
      text: `${wanted.slice(0, room)}\n[Line ${first} goes on. Read on with offset ${first} and column ${column + room}.]`,
      summary: `Part of line ${first}`,
      span: { from, to: from + room },
    };
  }

  const span = { from, to: from + fitting.length };
  if (fitting.length === text.length) return { text, summary: plural(lines, 'line'), span };
  const last = first + Math.max(1, countLines(fitting)) - 1;
  const summary = `Lines ${first}–${last} of ${lines}`;
  const readOn = last < lines ? ` Read on with offset ${last + 1}.` : '';
  return { text: `${fitting}\n[${summary}.${readOn}]`, summary, span };
}

/** The offset that lies `count` lines after `start`, or the end of the text. */
function afterLines(text: string, start: number, count: number): number {
  let at = start;
  for (let passed = 0; passed < count && at < text.length; passed++) at = text.indexOf('\n', at) + 1 || text.length;
  return at;
}
