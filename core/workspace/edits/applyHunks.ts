// Finding where the hunks of a patch belong. Unlike an edit, a hunk always matches whole lines.

import { withLineFeeds } from '../../base/text';
import type { PatchHunk } from '../../salvage/patch';
import type { Span } from '../../session/types';
import { commonestEnding } from '../files/lineEndings';
import { type Edited, looseSplice, type Splice, severalPlaces, spliced } from './applyEdits';
import { folded, loosePlaces } from './looseMatch';
import { describeMiss } from './nearestMatch';

/** Applies all hunks, or throws. */
export async function applyHunks(original: string, hunks: PatchHunk[]): Promise<Edited> {
  // Every line of a hunk has an ending, and the last line of a file may not.
  const isOpen = /[^\r\n]/.test(original.slice(-1));
  const closed = isOpen ? original + (commonestEnding(original) ?? '\n') : original;
  const text = withLineFeeds(closed);
  const splices: Splice[] = [];
  for (const [index, hunk] of hunks.entries()) {
    splices.push(await spliceOf(text, hunk, splices.at(-1)?.to ?? 0, `hunk ${index + 1}`));
  }
  const edited = spliced(
    closed,
    splices.sort((a, b) => a.from - b.from),
  );
  return {
    text: isOpen ? edited.replace(/\r?\n$/, '') : edited,
    loose: splices.some(({ loose }) => loose),
    unique: true,
  };
}

/** Hunks come in the order of the file, so each is sought after the last. One that fits only before it is taken too. */
async function spliceOf(text: string, hunk: PatchHunk, reached: number, label: string): Promise<Splice> {
  const [old = '', changed = ''] = [hunk.old, hunk.new].map((lines) => lines.map((line) => `${line}\n`).join(''));
  if (old === '') {
    if (hunk.after.length > 0 && !hunk.atEnd) throw new Error(`${label} needs a line of context to show its place.`);
    return { from: text.length, to: text.length, text: changed };
  }
  const fits = ({ from, to }: Span): boolean => isLineStart(text, from) && (!hunk.atEnd || to === text.length);
  const exact = occurrences(text, old).filter(fits);
  const all = exact.length > 0 ? exact : loosePlaces(text, old).filter(fits);
  const placed = all.length > 1 ? afterHeads(text, hunk.after, all) : all;
  const ahead = placed.filter(({ from }) => from >= reached);
  const [place, ...others] = ahead.length > 0 ? ahead : placed;
  if (!place) throw new Error(`${label} was not found. No edit was applied.\n${describeMiss(text, old)}`);
  if (others.length > 0) throw severalPlaces(text, [place, ...others], label, ', or name its function after @@');
  return exact.length > 0 ? { ...place, text: changed } : looseSplice(text, place, { old, new: changed }, label);
}

/** The first place after each run of the lines that the hunk names. */
function afterHeads(text: string, heads: string[], places: Span[]): Span[] {
  if (heads.length === 0) return places;
  let starts: number[] | undefined;
  for (const head of heads) {
    const found = linesLike(text, head);
    starts = starts ? starts.flatMap((start) => found.find((at) => at > start) ?? []) : found;
  }
  const firsts = (starts ?? []).flatMap((start) => places.find(({ from }) => from >= start) ?? []);
  return firsts.length > 0 ? [...new Set(firsts)] : places;
}

/** The offsets of the lines that are `head`, or else of those that begin with it. */
function linesLike(text: string, head: string): number[] {
  const lines = [...folded(text).matchAll(/^[ \t]*(.*)/gm)].filter(([, line]) => line?.startsWith(folded(head)));
  const whole = lines.filter(([, line]) => line?.trimEnd().length === head.length);
  return (whole.length > 0 ? whole : lines).map(({ index }) => index);
}

function isLineStart(text: string, offset: number): boolean {
  return offset === 0 || text[offset - 1] === '\n';
}

function occurrences(text: string, wanted: string): Span[] {
  const places: Span[] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
    places.push({ from: at, to: at + wanted.length });
  }
  return places;
}
