import { stripVTControlCharacters } from 'node:util';
import { HeadAndTail } from '../../base/text';

/** A line that has grown this long is no progress bar. */
const MAX_OPEN_LINE = 4_096;

/** Output as a terminal would leave it: without colours, and with only the last state of a redrawn line. */
export class Printout {
  private lines: HeadAndTail;
  private openLine = '';
  private redrawing = false;

  /** `keep` is given every line, also those that do not fit `maxChars`. */
  constructor(
    private readonly maxChars: number,
    private readonly keep?: (lines: string) => void,
  ) {
    this.lines = new HeadAndTail(maxChars);
  }

  add(text: string): void {
    const all = this.openLine + text;
    const end = all.lastIndexOf('\n') + 1;
    this.addLines(all.slice(0, end));
    this.redrawing = (this.redrawing && end === 0) || all.includes('\r', end);
    this.openLine = lastState(all.slice(end));
    if (this.openLine.length > MAX_OPEN_LINE) this.closeLine();
  }

  /** What was printed since the last call. */
  take(): string {
    this.closeLine();
    return this.takeLines();
  }

  /** The same, but holding back a line that may still be drawn again. */
  takeLines(): string {
    if (!this.redrawing) this.closeLine();
    const text = this.lines.toString();
    this.lines = new HeadAndTail(this.maxChars);
    return text;
  }

  private closeLine(): void {
    this.addLines(this.openLine);
    this.openLine = '';
  }

  private addLines(raw: string): void {
    const lines = plain(raw);
    this.lines.add(lines);
    this.keep?.(lines);
  }
}

export function plain(text: string): string {
  const stripped = stripVTControlCharacters(text);
  return stripped.includes('\r') ? stripped.split('\n').map(lastState).join('\n').replaceAll('\r', '') : stripped;
}

/** Keeps a closing carriage return, as what follows it decides whether the line ends or is drawn again. */
function lastState(line: string): string {
  const state = line.split('\r').findLast(Boolean) ?? '';
  return line.endsWith('\r') ? `${state}\r` : state;
}
