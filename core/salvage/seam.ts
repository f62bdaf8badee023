import { anchorOf } from './anchor';

const FRESH_START_LENGTH = 200;
/** Fewer matching characters than this, not counting white space at the ends, could be chance. */
const CONVINCING_MATCH = 8;
const CONVINCING_ANCHOR = 50;

const OPENING_FENCE = /^(`{3,}|~{3,})[^\n`]*\n/;
const OPENING_FENCE_SO_FAR = /^(?:`{1,2}|(?:`{3,}|~{3,})[\w+#.-]*\n?)$/;

/** How a piece joins a draft: the first `keep` characters of the draft, then `append`. */
export interface Seam {
  keep: number;
  append: string;
  /** `behind`: the piece only repeats earlier text, and ends before the draft does. */
  verdict: 'verified' | 'unverified' | 'behind';
}

export interface SeamOptions {
  /** The piece was cut off itself. */
  cut: boolean;
  /** What becomes of a piece that fits no rule: `continue_file` appends, `write_file` replaces. */
  otherwise: 'append' | 'replace';
  /** The model ended the draft's last piece itself, so having nothing to add is believable. */
  mayBeWhole?: boolean;
}

/** Joins a piece to a draft by the first rule that fits. The rules are in docs/cut-offs.md. */
export function findSeam(draft: string, piece: string, options: SeamOptions): Seam {
  const anchor = anchorOf(draft);
  const inner = withoutFence(piece, options.cut);
  if (!piece.startsWith(anchor) && inner.startsWith(anchor)) return applyRules(draft, inner, options);
  const asSent = applyRules(draft, piece, options);
  if (asSent.verdict !== 'unverified') return asSent;
  if (options.cut && OPENING_FENCE_SO_FAR.test(piece)) return { keep: draft.length, append: '', verdict: 'behind' };
  // A fence is only dropped if what it holds proves to fit, since it may be the file's own.
  const unfenced = applyRules(draft, inner, options);
  return unfenced.verdict === 'unverified' ? asSent : unfenced;
}

function applyRules(draft: string, piece: string, { cut, otherwise, mayBeWhole }: SeamOptions): Seam {
  const anchor = anchorOf(draft);
  const joined = (repeated: number, verdict: Seam['verdict']): Seam => ({
    keep: draft.length,
    append: piece.slice(repeated),
    verdict,
  });
  const behind = joined(piece.length, 'behind');

  if (piece.startsWith(anchor)) return joined(anchor.length, 'verified');
  const unindented = anchor.trimStart();
  if (unindented.length >= CONVINCING_ANCHOR && piece.startsWith(unindented))
    return joined(unindented.length, 'verified');
  if (piece === anchor.trimEnd() || (piece === '' && mayBeWhole)) return joined(piece.length, 'verified');
  if (piece !== '' && (anchor.startsWith(piece) || draft.startsWith(piece))) return behind;

  if (piece.startsWith(draft)) return joined(draft.length, 'verified');
  if (piece.startsWith(draft.slice(0, FRESH_START_LENGTH))) return { keep: 0, append: piece, verdict: 'verified' };

  const repeated = overlapFromLineStart(draft, piece);
  const evidence = piece.slice(0, repeated).trim().length;
  if (evidence >= CONVINCING_MATCH) return joined(repeated, 'verified');
  if ((cut || piece.length >= FRESH_START_LENGTH) && draft.includes(`\n${piece}`)) return behind;
  return otherwise === 'append' ? joined(repeated, 'unverified') : { keep: 0, append: piece, verdict: 'unverified' };
}

/** The newline before the closing fence is content. */
function withoutFence(piece: string, cut: boolean): string {
  const [opening, fence = ''] = OPENING_FENCE.exec(piece) ?? [];
  if (!opening) return piece;
  const inner = piece.slice(opening.length);
  const trimmed = inner.trimEnd();
  const lastLine = trimmed.slice(trimmed.lastIndexOf('\n') + 1);
  const closes = cut ? lastLine !== '' && fence.startsWith(lastLine) : lastLine === fence;
  return closes ? trimmed.slice(0, -lastLine.length) : inner;
}

/** The length of the longest end of `draft` that starts a line and that `piece` begins with. Linear (KMP). */
function overlapFromLineStart(draft: string, piece: string): number {
  const length = Math.min(draft.length, piece.length);
  const fallback = new Int32Array(length + 1);
  const extend = (matched: number, code: number): number => {
    let candidate = matched;
    while (candidate > 0 && piece.charCodeAt(candidate) !== code) candidate = fallback[candidate] ?? 0;
    return piece.charCodeAt(candidate) === code ? candidate + 1 : 0;
  };
  for (let at = 1; at < length; at++) fallback[at + 1] = extend(fallback[at] ?? 0, piece.charCodeAt(at));

  let matched = 0;
  for (let at = draft.length - length; at < draft.length; at++) matched = extend(matched, draft.charCodeAt(at));
  while (matched > 0 && draft[draft.length - matched - 1] !== '\n') matched = fallback[matched] ?? 0;
  return matched;
}
