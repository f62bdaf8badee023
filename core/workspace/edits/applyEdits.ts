import { countLines, withLineFeeds } from '../../base/text';
import type { Edit } from '../../salvage/types';
import type { Span } from '../../session/types';
import { commonestEnding, originalOffset, withEndingsOf } from '../files/lineEndings';
import { loosePlaces, type Replacement, withoutLineNumbers } from './looseMatch';
import { looseReplacement } from './looseReplacement';
import { describeMiss, describePlaces } from './nearestMatch';

const PLACES_NAMED = 5;

export interface Splice extends Span {
  text: string;
  loose?: boolean;
}

export interface Edited {
  text: string;
  /** Some old_text was not exactly as the file has it. */
  loose: boolean;
  /** Each edit fitted exactly one place, which shows that the model knows that place. */
  unique: boolean;
}

/** Applies all edits to the original text together, or throws. Nothing outside a match is touched. */
export async function applyEdits(original: string, edits: Edit[]): Promise<Edited> {
  const plain = withLineFeeds(original);
  const found: Splice[][] = [];
  for (const [index, edit] of edits.entries()) {
    found.push(await splicesOf(plain, edit, edits.length > 1 ? `old_text of edit ${index + 1}` : 'old_text'));
  }
  const splices = found.flat().sort((a, b) => a.from - b.from);
  return {
    text: spliced(original, splices),
    loose: splices.some(({ loose }) => loose),
    unique: splices.length === edits.length,
  };
}

/** The splices count each line ending as one character, and the original may not. */
export function spliced(original: string, splices: Splice[]): string {
  const usualEnding = commonestEnding(original);
  let [edited, rest, copied] = ['', original, 0];
  for (const { from, to, text } of splices) {
    if (from < copied) throw new Error('two edits overlap. Join them into one. No edit was applied.');
    // CRLF at most doubles an offset, so only that much is searched. Otherwise many splices would take quadratic time.
    const [start = 0, end = 0] = [from - copied, to - copied].map((at) => originalOffset(rest.slice(0, at * 2), at));
    const endingHere = usualEnding && (/\r\n|\r|\n/.exec(rest.slice(start))?.[0] ?? usualEnding);
    edited += rest.slice(0, start) + withEndingsOf(rest.slice(start, end), text, endingHere);
    rest = rest.slice(end);
    copied = to;
  }
  return edited + rest;
}

/** An exact match wins. Mere similarity never applies. */
async function splicesOf(text: string, { old_text, new_text, replace_all }: Edit, label: string): Promise<Splice[]> {
  const sent = { old: withLineFeeds(old_text), new: withLineFeeds(new_text) };
  if (sent.old === '' && text === '') return [{ from: 0, to: 0, text: new_text }];
  if (sent.old === '') throw new Error(`${label} is empty. Quote the text next to which the new text belongs.`);
  const exact = exactPlaces(text, sent.old, replace_all);
  if (exact.length > 1 && !replace_all) throw severalPlaces(text, exact, label, ', or set replace_all');
  if (exact.length > 0) return exact.map((place) => ({ ...place, text: new_text }));

  const places = loosePlaces(text, sent.old);
  if (places.length > 1) throw severalPlaces(text, places, label, '');
  if (places[0]) return [await looseSplice(text, places[0], sent, label)];

  const bare = withoutLineNumbers(sent);
  const isThatLine = ({ from }: Span): boolean =>
    (text[from - 1] ?? '\n') === '\n' && lineAt(text, from) === bare?.line;
  const numbered = bare && loosePlaces(text, bare.old).find(isThatLine);
  if (numbered) return [await looseSplice(text, numbered, bare, label)];
  throw new Error(`${label} was not found. No edit was applied.\n${describeMiss(text, sent.old)}`);
}

export async function looseSplice(text: string, place: Span, sent: Replacement, label: string): Promise<Splice> {
  const replacement = await looseReplacement(text, place, sent);
  if (replacement !== undefined) return { ...place, text: replacement, loose: true };
  throw new Error(
    `${label} is not indented as the file is, so the indentation of the new text would be a guess. ` +
      `No edit was applied.\n${describeMiss(text, sent.old)}`,
  );
}

function lineAt(text: string, offset: number): number {
  return countLines(text.slice(0, offset + 1));
}

function exactPlaces(text: string, wanted: string, all = false): Span[] {
  const places: Span[] = [];
  // Matches that overlap make an edit ambiguous, but are not all replaced.
  const step = all ? wanted.length : 1;
  for (
    let at = text.indexOf(wanted);
    at >= 0 && (all || places.length < PLACES_NAMED);
    at = text.indexOf(wanted, at + step)
  ) {
    places.push({ from: at, to: at + wanted.length });
  }
  return places;
}

export function severalPlaces(text: string, places: Span[], label: string, otherwise: string): Error {
  const named = places.slice(0, PLACES_NAMED);
  const lines = named.map(({ from }) => lineAt(text, from)).join(', ');
  return new Error(
    `${label} matches more than once (lines ${lines}). Add surrounding lines${otherwise}. No edit was applied.\n` +
      describePlaces(text, named),
  );
}
