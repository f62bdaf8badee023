import { countLines } from '../../base/text';
import type { Edit } from '../../salvage/types';
import { commonestEnding, originalOffset, withEndingsOf, withLineFeeds } from './lineEndings';
import { nearestMatch } from './nearestMatch';

const PLACES_NAMED = 5;

interface Splice {
  from: number;
  to: number;
  text: string;
}

/** Applies all edits to the original text together, or throws. Nothing outside a match is touched. */
export function applyEdits(original: string, edits: Edit[]): string {
  const plain = withLineFeeds(original);
  const usualEnding = commonestEnding(original);
  const splices = edits.map((edit, index): Splice => {
    const oldText = withLineFeeds(edit.old_text);
    const at = findOnce(plain, oldText, edits.length > 1 ? `old_text of edit ${index + 1}` : 'old_text');
    const from = originalOffset(original, at);
    const to = originalOffset(original, at + oldText.length);
    const endingHere = /\r\n|\r|\n/.exec(original.slice(from))?.[0] ?? usualEnding;
    return { from, to, text: withEndingsOf(original.slice(from, to), edit.new_text, endingHere) };
  });

  let edited = '';
  let copied = 0;
  for (const { from, to, text } of splices.sort((a, b) => a.from - b.from)) {
    if (from < copied) throw new Error('two edits overlap. Join them into one. No edit was applied.');
    edited += original.slice(copied, from) + text;
    copied = to;
  }
  return edited + original.slice(copied);
}

function findOnce(text: string, wanted: string, label: string): number {
  if (wanted === '' && text === '') return 0;
  if (wanted === '') throw new Error(`${label} is empty. Quote the text next to which the new text belongs.`);
  const places: number[] = [];
  for (let at = text.indexOf(wanted); at >= 0 && places.length < PLACES_NAMED; at = text.indexOf(wanted, at + 1)) {
    places.push(at);
  }
  const [first] = places;
  if (first === undefined) throw new Error(`${label} was not found. No edit was applied.\n${hint(text, wanted)}`);
  if (places.length === 1) return first;
  const lines = places.map((at) => countLines(text.slice(0, at + 1))).join(', ');
  throw new Error(`${label} matches more than once (lines ${lines}). Add surrounding lines. No edit was applied.`);
}

function hint(text: string, wanted: string): string {
  const nearest = nearestMatch(text, wanted);
  if (!nearest) return 'Nothing in the file is close to it. Read the file again.';
  return `The nearest match starts at line ${nearest.line}:\n${nearest.text}\n`;
}
