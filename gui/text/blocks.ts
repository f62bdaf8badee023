import { type Definitions, withDefinition } from './definitions';
import { hasGrownFrom } from './excerpts';

const FENCE_OPENING = /^([\s>]*(?:(?:[-*+]|\d+[.)])\s+)?)(`{3,}(?!.*`)|~{3,})/;
const FENCE_CLOSING = /^([\s>]*)(`{3,}|~{3,})\s*$/;
/** An indented line or a list item may belong to what came before the blank line. */
const CONTINUATION = /^(?:\s|(?:[-*+]|\d+[.)])\s)/;
const TOP_ITEM = /^(?:[-*+]|(\d{1,9})[.)])\s/;
const HEADING = /^#{1,6}\s/;
/** A list that has grown past this goes on in a new block, so that a delta never parses all of it. */
const LIST_PART = 3_000;

export interface Block {
  start: number;
  text: string;
  /** Set if the block carries on a list: the number of its first item, whatever number that item is written with. */
  firstItem?: number;
}

export interface Code {
  code: string;
  language?: string;
}

/** Splits streaming Markdown into blocks that parse on their own, given `definitions`. Only the last can change. */
export class BlockSplitter {
  private settled: Block[] = [];
  private open: Omit<Block, 'text'> = { start: 0 };
  /** Whole lines only, so that no later character can take a boundary back. */
  private scanned = '';
  private fence: Fence | undefined;
  private mayEnd = false;
  /** The latest item of the list that the scan is in. */
  private item: { number: number; ordered: boolean } | undefined;
  private defined: Definitions = new Map();

  split(text: string): { blocks: Block[]; definitions: Definitions } {
    if (!hasGrownFrom(this.scanned, text)) Object.assign(this, new BlockSplitter());
    let at = this.scanned.length;
    for (let end = text.indexOf('\n', at); end >= 0; at = end + 1, end = text.indexOf('\n', at)) {
      const next = this.blockBegunBy(text.slice(at, end), at);
      if (!next || at === this.open.start) continue;
      this.settled.push({ ...this.open, text: detach(text.slice(this.open.start, at)) });
      this.open = next;
    }
    this.scanned = text.slice(0, at);
    return {
      blocks: [...this.settled, { ...this.open, text: text.slice(this.open.start) }],
      // A reply's last line has no line break, and is often a definition.
      definitions: this.fence ? this.defined : withDefinition(this.defined, text.slice(at)),
    };
  }

  private blockBegunBy(line: string, start: number): Omit<Block, 'text'> | undefined {
    const { fence, mayEnd } = this;
    if (fence) {
      if (closes(fence, line)) this.fence = undefined;
      this.mayEnd = fence.indent === 0;
      return undefined;
    }
    const blank = line.trim() === '';
    this.fence = matchFence(FENCE_OPENING, line);
    this.mayEnd = blank;
    this.defined = withDefinition(this.defined, line);
    if (this.fence?.indent === 0 || HEADING.test(line) || (mayEnd && !blank && !CONTINUATION.test(line))) {
      this.item = undefined;
      return { start };
    }
    const firstItem = this.countItem(line);
    return firstItem !== undefined && start - this.open.start > LIST_PART ? { start, firstItem } : undefined;
  }

  /** The number of the item that the line begins, if an item of the same list came before it. */
  private countItem(line: string): number | undefined {
    const found = TOP_ITEM.exec(line);
    if (!found) return undefined;
    const ordered = found[1] !== undefined;
    const next = this.item?.ordered === ordered ? this.item.number + 1 : undefined;
    this.item = { ordered, number: next ?? Number(found[1] ?? 1) };
    return next;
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
