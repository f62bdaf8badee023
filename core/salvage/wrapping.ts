// What models put round a piece that is no part of the file: the anchor's tags, and a code fence.

import { squeeze } from './align';
import { CLOSING_TAG, OPENING_TAG } from './anchor';

const FENCE_LINE = /^ {0,3}(`{3,}|~{3,})[^\n`]*$/gm;
const FENCES_TRIED = 8;
/** This much of the draft's own text beside a tag shows that the tag came with the anchor. */
const BESIDE_TAG = 20;
const START_OF_WRAPPING = /^(?:`{1,2}|(?:`{3,}|~{3,})[\w+#.-]*)$/;

/** Such a file may have fences of its own. */
export function isMarkdown(path: string): boolean {
  return /\.(?:md|mdx|markdown)$/i.test(path);
}

/** Whether a cut piece ended before its wrapping did. */
export function isOnlyWrapping(piece: string): boolean {
  const text = piece.trim();
  return START_OF_WRAPPING.test(text) || OPENING_TAG.startsWith(text);
}

/** The fence that `text` opens first, and where that line begins and ends. */
export function firstFence(text: string): { fence: string; from: number; to: number } | undefined {
  const [line] = text.matchAll(FENCE_LINE);
  return line && { fence: line[1] ?? '', from: line.index, to: line.index + line[0].length + 1 };
}

/** The first few fenced blocks of a text: each one's content, and all from its fence to the end of the text. */
export function fencedParts(text: string): { block: string; toEnd: string }[] {
  const fences = [...text.matchAll(FENCE_LINE)].slice(0, FENCES_TRIED);
  return fences.flatMap(({ 0: line, index }, at) =>
    at % 2 === 0 ? [{ block: text.slice(index + line.length, fences[at + 1]?.index), toEnd: text.slice(index) }] : [],
  );
}

/** Drops the tags that came with the anchor. A tag in the midst of new text is the file's own, and stays. */
export function withoutTags(draft: string, piece: string): string {
  if (draft.includes('resume_from') || !piece.includes('resume_from')) return piece;
  const opened = withoutOpeningTag(draft, piece);
  const text = opened ?? piece;
  const [first, last] = [text.indexOf(CLOSING_TAG), text.lastIndexOf(CLOSING_TAG)];
  if (first < 0) return text;
  const without = (at: number): string => text.slice(0, at) + text.slice(at + CLOSING_TAG.length);

  const followsAnchor = squeeze(text.slice(0, first)).endsWith(squeeze(draft).slice(-BESIDE_TAG));
  if (followsAnchor) return without(first);
  const closesOwnTag = opened === undefined && text.includes(OPENING_TAG);
  const endsThePiece = isOnlyWrapping(text.slice(last + CLOSING_TAG.length));
  if (endsThePiece && !closesOwnTag) return without(last);
  return opened === undefined ? text : without(first);
}

/** Undefined unless the tag opens the piece, or stands before text of the draft. */
function withoutOpeningTag(draft: string, piece: string): string | undefined {
  const at = piece.indexOf(OPENING_TAG);
  if (at < 0 || at >= draft.length + OPENING_TAG.length) return undefined;
  const [before, after] = [piece.slice(0, at), piece.slice(at + OPENING_TAG.length)];
  const had = squeeze(draft);
  const quotesDraft = had.includes(squeeze(after).slice(0, Math.min(BESIDE_TAG, had.length)));
  return isOnlyWrapping(before) || quotesDraft ? before + after : undefined;
}

/** A line break after the closing tag may be the file's, or only set the tag off. The likelier reading comes first. */
export function withAndWithoutBreak(piece: string): string[] {
  const without = piece.replace(/(?<=<\/resume_from>)\r?\n(?=\s*\S)/, '');
  if (without === piece) return [piece];
  return /[;,:.{}>)\]]<\/resume_from>|<\/resume_from>\r?\n\s/.test(piece) ? [piece, without] : [without, piece];
}

interface Fenced {
  draft: string;
  /** The new text, which may hold the closing fence and a remark after it. */
  append: string;
  /** The fence that was opened before the piece, if any. */
  fence?: string;
  isMarkdown: boolean;
  unfinished: boolean;
}

/** Drops the closing fence and all after it. Not `sure` if another line could as well be that fence. */
export function withoutClosingFence(fenced: Fenced): { append: string; sure: boolean } {
  const { draft, append, fence, isMarkdown, unfinished } = fenced;
  const all = [...(draft + append).matchAll(FENCE_LINE)].filter((line) => line[1]?.startsWith(fence ?? '```'));
  const fresh = all.filter(({ index }) => index >= draft.length);
  // The file's own fences come in pairs.
  if (all.length % 2 === 0) return fence ? withoutFenceOnLastLine(append) : { append, sure: true };

  const hasOwnFences = isMarkdown || fresh.length < all.length || fresh[0]?.[0].trim() !== fresh[0]?.[1];
  const closing = hasOwnFences ? fresh.at(-1) : fresh[0];
  if (!closing) return { append, sure: true };
  const at = closing.index - draft.length;
  const endsThePiece = append.slice(at).trim() === closing[1];
  const isTheFiles = fence ? isMarkdown && unfinished && !endsThePiece : isMarkdown || !endsThePiece;
  if (isTheFiles) return { append, sure: true };
  return { append: append.slice(0, at), sure: hasOwnFences ? endsThePiece : fresh.length === 1 };
}

/** Where the file has no final line break, the closing fence may stand right after its last character. */
function withoutFenceOnLastLine(append: string): { append: string; sure: boolean } {
  const closing = /(?<=[^\s`])```(?:\s*\n[^`]*)?$/.exec(append);
  return { append: append.slice(0, closing?.index), sure: !closing || closing[0].trim() === '```' };
}

/** A cut can fall inside the closing fence or tag. Dropping a little too much only shortens the draft. */
export function withoutHalfClosing(draft: string, append: string): string {
  const lastTag = append.lastIndexOf('<');
  const inTag = lastTag >= 0 && CLOSING_TAG.startsWith(append.slice(lastTag));
  const halfFence = draft.endsWith('\n') ? /(?<=^|\n)[`~]{1,2}$/ : /(?<=\n)[`~]{1,2}$/;
  return inTag ? append.slice(0, lastTag) : append.replace(halfFence, '');
}
