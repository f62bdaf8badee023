import { hasGrownFrom } from './excerpts';

const FENCE_OPENING = /^([\s>]*(?:(?:[-*+]|\d+[.)])\s+)?)(`{3,}(?!.*`)|~{3,})/;
const FENCE_CLOSING = /^([\s>]*)(`{3,}|~{3,})\s*$/;
/** An indented line or a list item may belong to what came before the blank line. */
const CONTINUATION = /^(?:\s|(?:[-*+]|\d+[.)])\s)/;

export interface Block {
  start: number;
  text: string;
}

export interface Code {
  code: string;
  language?: string;
}

/** Splits streaming Markdown into blocks that parse on their own. Only the last can still change. */
export class BlockSplitter {
  private settled: Block[] = [];
  private start = 0;
  /** Whole lines only, so that no later character can take a boundary back. */
  private scanned = '';
  private fence: Fence | undefined;
  private mayEnd = false;

  split(text: string): Block[] {
    if (!hasGrownFrom(this.scanned, text)) Object.assign(this, new BlockSplitter());
    let at = this.scanned.length;
    for (let end = text.indexOf('\n', at); end >= 0; at = end + 1, end = text.indexOf('\n', at)) {
      if (!this.beginsBlock(text.slice(at, end)) || at === this.start) continue;
      this.settled.push({ start: this.start, text: detach(text.slice(this.start, at)) });
      this.start = at;
    }
    this.scanned = text.slice(0, at);
    return [...this.settled, { start: this.start, text: text.slice(this.start) }];
  }

  private beginsBlock(line: string): boolean {
    const { fence, mayEnd } = this;
    if (fence) {
      if (closes(fence, line)) this.fence = undefined;
      this.mayEnd = fence.indent === 0;
      return false;
    }
    const blank = line.trim() === '';
    this.fence = matchFence(FENCE_OPENING, line);
    this.mayEnd = blank;
    return this.fence?.indent === 0 || (mayEnd && !blank && !CONTINUATION.test(line));
  }
}

/** A slice keeps the whole string alive, and every delta makes a new whole. */
function detach(slice: string): string {
  return structuredClone(slice);
}

/** The code of a block that begins with a fence, and what follows it. This spares the parser a huge block. */
export function leadingCode(block: string): (Code & { rest: string }) | undefined {
  const [opening, marker, language] = /^(`{3,}(?!.*`)|~{3,})[ \t]*(\S*).*\r?\n/.exec(block) ?? [];
  if (!opening || !marker) return undefined;
  const body = block.slice(opening.length);
  const closing = new RegExp(`^ {0,3}${marker}+[ \\t]*$`, 'm').exec(body);
  const code = body.slice(0, closing?.index).replace(/\r?\n$/, '');
  return { code, language, rest: closing ? body.slice(closing.index + closing[0].length) : '' };
}

interface Fence {
  indent: number;
  marker: string;
}

function matchFence(pattern: RegExp, line: string): Fence | undefined {
  const [, prefix = '', marker] = pattern.exec(line) ?? [];
  return marker ? { indent: prefix.length, marker } : undefined;
}

function closes(fence: Fence, line: string): boolean {
  const closing = matchFence(FENCE_CLOSING, line);
  return closing !== undefined && closing.indent < fence.indent + 4 && closing.marker.startsWith(fence.marker);
}
