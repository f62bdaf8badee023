import { hasGrownFrom } from './excerpts';

const FENCE_OPENING = /^([\s>]*(?:(?:[-*+]|\d+[.)])\s+)?)(`{3,}(?!.*`)|~{3,})/;
const FENCE_CLOSING = /^([\s>]*)(`{3,}|~{3,})\s*$/;
/** An indented line or a list item may belong to what came before the blank line. */
const CONTINUATION = /^(?:\s|(?:[-*+]|\d+[.)])\s)/;

export interface Block {
  start: number;
  text: string;
}

/** Splits streaming Markdown into blocks that parse on their own. Only the last can still change. */
export class BlockSplitter {
  private settled: Block[] = [];
  private settledText = '';

  split(text: string): Block[] {
    if (!hasGrownFrom(this.settledText, text)) {
      this.settled = [];
      this.settledText = '';
    }
    let start = this.settledText.length;
    for (const end of blockStarts(text, start)) {
      this.settled.push({ start, text: text.slice(start, end) });
      start = end;
    }
    this.settledText = text.slice(0, start);
    return [...this.settled, { start, text: text.slice(start) }];
  }
}

/** Judges whole lines only, so that no later character can take a boundary back. */
function* blockStarts(text: string, from: number): Generator<number> {
  let fence: Fence | undefined;
  let afterBlank = false;
  for (let at = from, end = text.indexOf('\n', at); end >= 0; at = end + 1, end = text.indexOf('\n', at)) {
    const line = text.slice(at, end);
    const blank = line.trim() === '';
    if (fence) {
      if (closes(fence, line)) fence = undefined;
    } else {
      if (afterBlank && !blank && !CONTINUATION.test(line)) yield at;
      fence = matchFence(FENCE_OPENING, line);
    }
    afterBlank = blank;
  }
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
