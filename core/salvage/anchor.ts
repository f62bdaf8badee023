import { isHighSurrogate } from './scanner';

const ANCHOR_LENGTH = 200;
const SHORTEST_ANCHOR = 20;
const TAG = /<\/?resume_from>/g;

/** The end of a draft, which the model repeats to prove where it is. Always an exact suffix. */
export function anchorOf(draft: string): string {
  const wanted = Math.max(0, draft.length - ANCHOR_LENGTH);
  let start = wanted === 0 ? 0 : (nearbyLineStart(draft, wanted) ?? wanted);
  if (isHighSurrogate(draft, start - 1)) start--;
  const anchor = draft.slice(start);
  const tag = [...anchor.matchAll(TAG)].at(-1);
  if (!tag) return anchor;
  // A tag inside the anchor would end it early. If too little follows, dropping its "<" is enough.
  const afterTag = anchor.slice(tag.index + tag[0].length);
  return afterTag.length >= SHORTEST_ANCHOR ? afterTag : anchor.slice(tag.index + 1);
}

export function taggedAnchor(draft: string): string {
  return `<resume_from>${anchorOf(draft)}</resume_from>`;
}

function nearbyLineStart(draft: string, wanted: number): number | undefined {
  const before = draft.lastIndexOf('\n', wanted - 1) + 1;
  const after = draft.indexOf('\n', wanted) + 1;
  const near = [before, after].filter((start) => Math.abs(start - wanted) <= ANCHOR_LENGTH / 2);
  // Models drop white space at the very start of a value, so a line that begins with a letter is best.
  return near.find((start) => /\S/.test(draft.charAt(start))) ?? near[0];
}
