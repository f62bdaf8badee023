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

/** Takes a text in parts, and holds only the page that is wanted. */
export class Paginator {
  length = 0;
  private breaks = 0;
  private endsInBreak = false;
  /** Where the page begins, once its first line has been reached. */
  private from: number | undefined;
  /** One character more than there is room for, if the text has that many. */
  private held = '';
  private readonly first: number;

  constructor(
    private readonly place: Place,
    private readonly maxChars: number,
    /** What each line takes besides its text. */
    private readonly perLine = 0,
  ) {
    this.first = place.offset || 1;
    if (this.first === 1) this.from = place.column ?? 0;
  }

  add(text: string): this {
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
      if (++this.breaks === this.first - 1) this.from = this.length + at + 1 + (this.place.column ?? 0);
    }
    if (this.from !== undefined) {
      const start = Math.max(0, this.from - this.length);
      this.held += text.slice(start, start + this.maxChars + 1 - this.held.length);
    }
    this.length += text.length;
    if (text !== '') this.endsInBreak = text.endsWith('\n');
    return this;
  }

  page(): ToolResult & { span: Span } {
    const { first, from = 0, maxChars, length } = this;
    if (length === 0) return { text: '[The file is empty.]', summary: 'Empty', span: { from: 0, to: 0 } };
    const lines = this.breaks + (this.endsInBreak ? 0 : 1);
    if (first > lines) throw new Error(`offset ${first} is past its end; it has ${plural(lines, 'line')}`);

    const held = this.held.split(/(?<=\n)/, Math.min(this.place.limit || PAGE_LINES, maxChars));
    const wanted = held.join('');
    let room = maxChars + this.perLine;
    const fitting = held
      .filter((line) => {
        room -= line.length + this.perLine;
        return room >= 0;
      })
      .join('');
    if (fitting === '' && wanted !== '') {
      const next = `offset ${first} and column ${(this.place.column ?? 0) + maxChars}`;
      return {
        text: `${wanted.slice(0, maxChars)}\n[Line ${first} goes on. Read on with ${next}.]`,
        summary: `Part of line ${first}`,
        span: { from, to: from + maxChars },
      };
    }

    const span = { from, to: from + fitting.length };
    if (fitting.length === length) return { text: fitting, summary: plural(lines, 'line'), span };
    const last = first + Math.max(1, countLines(fitting)) - 1;
    const summary = `Lines ${first}–${last} of ${lines}`;
    const readOn = last < lines ? ` Read on with offset ${last + 1}.` : '';
    return { text: `${fitting}\n[${summary}.${readOn}]`, summary, span };
  }
}
