// What a parser says about the place where a piece meets its draft.
import { isParserGap, type SyntaxFault, syntaxFaults } from './syntax';

/** A parser that stumbles on more lines of the draft than this does not know the file's dialect. */
const FAULTY_LINES_TOLERATED = 3;
const LINE_SHOWN = 200;

export interface SeamSyntax {
  /** `unknown`: there is no parser, or it was lost in the draft already. `broken` is at the seam itself. */
  state: 'clean' | 'unknown' | 'broken' | 'brokenLater';
  /** The line that is broken later. */
  line?: string;
}

/** `isWhole`: the file ends where `text` does, so whatever was open at the seam must have been closed. */
export async function syntaxAtSeam(path: string, text: string, seam: number, isWhole: boolean): Promise<SeamSyntax> {
  const end = isWhole ? text.trimEnd().length : text.lastIndexOf('\n');
  const faults = (await syntaxFaults(path, text))?.filter(({ at }) => isWhole || at < end);
  if (!faults) return { state: 'unknown' };
  const lineStart = text.lastIndexOf('\n', seam - 1) + 1;
  const from = startOfWord(text, seam);
  // Some parsers report a string that never ends at its opening quote.
  const opensString = (at: number): boolean => at >= lineStart && /["']/.test(text.charAt(at));
  const earlier = faults.filter(({ at }) => at < from && !opensString(at));
  const fault = faults[earlier.length];
  if (!fault) return { state: 'clean' };
  if (wasAlreadyLost(text, earlier, fault)) return { state: 'unknown' };
  // What the seam leaves open may only be noticed many lines on, or at the end of the file.
  const openedAtSeam = fault.constructAt >= lineStart && !text.slice(seam, fault.constructAt).includes('\n');
  const leftOpen = fault.statementAt < seam && (openedAtSeam || fault.at >= end);
  if (leftOpen || fault.at <= endOfNextLine(text, seam)) return { state: 'broken' };
  const at = Math.min(fault.at, end);
  const [line] = text.slice(text.lastIndexOf('\n', at - 1) + 1, at + LINE_SHOWN).split('\n');
  const mayBeCutString = !isWhole && /["'`]/.test(line ?? '');
  return earlier.length > 0 || mayBeCutString || isParserGap(path, text, line)
    ? { state: 'unknown' }
    : { state: 'brokenLater', line };
}

function wasAlreadyLost(text: string, earlier: SyntaxFault[], fault: SyntaxFault): boolean {
  const lines = new Set(earlier.map(({ at }) => text.lastIndexOf('\n', at)));
  return lines.size > FAULTY_LINES_TOLERATED || earlier.some(({ at }) => at >= fault.statementAt);
}

function startOfWord(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && /\w/.test(text.charAt(start - 1))) start--;
  return start;
}

/** A line that is left open is often only noticed on the next line that has text. */
function endOfNextLine(text: string, offset: number): number {
  const twoLines = /[^\n]*\s*[^\n]*/y;
  twoLines.lastIndex = offset;
  return offset + (twoLines.exec(text)?.[0].length ?? 0);
}
