import { isHighSurrogate } from '../base/text';

export const OPENING_TAG = '<resume_from>';
export const CLOSING_TAG = '</resume_from>';

const ANCHOR_LENGTH = 200;
const SHORTEST_ANCHOR = 20;
const TAG = /<\/?resume_from>/g;

/** The end of a draft, which the model repeats to prove where it is. Always an exact suffix. */
export function anchorOf(draft: string): string {
  const wanted = Math.max(0, draft.length - ANCHOR_LENGTH);
  let start = wanted === 0 ? 0 : (nearbyLineStart(draft, wanted) ?? wanted);
  start = tellingStart(draft, start) ?? start;
  if (isHighSurrogate(draft, start - 1)) start--;
  const anchor = draft.slice(start);
  const tag = [...anchor.matchAll(TAG)].at(-1);
  if (!tag) return anchor;
  // A tag inside the anchor would end it early. If too little follows, dropping its "<" is enough.
  const afterTag = anchor.slice(tag.index + tag[0].length);
  return afterTag.length >= SHORTEST_ANCHOR ? afterTag : anchor.slice(tag.index + 1);
}

export function taggedAnchor(draft: string): string {
  return OPENING_TAG + anchorOf(draft) + CLOSING_TAG;
}

/** Whether the draft ends in a run of one text, such as equal lines. */
export function endsInRun(draft: string): boolean {
  return periodAtEnd(draft) !== undefined;
}

/** The length of the text that repeats in such a run. */
export function periodAtEnd(draft: string): number | undefined {
  return runPeriod(draft, draft.length - anchorOf(draft).length);
}

/** Whether only a model that copies the anchor would begin with it, and not one that restarts a line or goes on. */
export function anchorIsTelling(draft: string): boolean {
  const start = draft.length - anchorOf(draft).length;
  const period = runPeriod(draft, start);
  return period === undefined || isOffBeat(draft, start, period);
}

function nearbyLineStart(draft: string, wanted: number): number | undefined {
  const before = draft.lastIndexOf('\n', wanted - 1) + 1;
  const after = draft.indexOf('\n', wanted) + 1;
  const near = [before, after].filter((start) => Math.abs(start - wanted) <= ANCHOR_LENGTH / 2);
  // Models drop white space at the very start of a value, so a line that begins with a letter is best.
  return near.find((start) => /\S/.test(draft.charAt(start))) ?? near[0];
}

/** Among equal lines, any line start looks like the anchor's. So there the anchor begins inside a line. */
function tellingStart(draft: string, start: number): number | undefined {
  const period = runPeriod(draft, start) ?? 0;
  return Array.from({ length: Math.min(period, ANCHOR_LENGTH / 2) }, (_, shift) => start + shift).find((at) =>
    isOffBeat(draft, at, period),
  );
}

function isOffBeat(draft: string, start: number, period: number): boolean {
  const lineSoFar = draft.slice(draft.lastIndexOf('\n', start) + 1, start);
  const inStepWithTheCut = (draft.length - start) % period === 0;
  return /\S/.test(lineSoFar) && /[!-~]/.test(draft.charAt(start)) && !inStepWithTheCut;
}

/** The length of the text that repeats from `start` to the end of the draft, if one does. */
function runPeriod(draft: string, start: number): number | undefined {
  const end = draft.slice(start);
  for (let period = 1; period * 2 <= end.length; period++) if (end.startsWith(end.slice(period))) return period;
  const earlier = start > 0 ? draft.lastIndexOf(end, start - 1) : -1;
  const period = start - earlier;
  return earlier >= 0 && draft.slice(0, -period).endsWith(draft.slice(-period)) ? period : undefined;
}
