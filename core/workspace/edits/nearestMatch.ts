// What an edit that does not fit is told of the file, so that the next try needs no read.
import type { Span } from '../../session/types';

const LINES_SHOWN = 60;
const CHARACTERS_COMPARED = 400;
const CHARACTERS_SHOWN = 6_000;
/** A file of this length is shown whole, which saves the next try a read. */
const SHORT_FILE = 1_500;
/** Comparing every line of a longer text with the wanted one would take seconds and many times its memory. */
const LONGEST_SEARCHED = 2_000_000;
const CLOSE_ENOUGH = 0.4;

/** Shows the model where it most likely meant, and the first line that it got wrong there. */
export function describeMiss(text: string, wanted: string): string {
  const whole = wholeIfShort(text);
  const nearest = text.length <= LONGEST_SEARCHED ? nearestMatch(text, wanted) : undefined;
  if (!nearest) return whole ?? 'Find the place with search_files, and read it again.';
  const [has, sent] = [nearest.text.split('\n'), wanted.replace(/^\s*\n/, '').split('\n')];
  const inText = has.findIndex((line, index) => line.trim() !== sent[index]?.trim());
  const at = inText >= 0 ? inText : has.findIndex((line, index) => line !== sent[index]);
  const [real, given] = [has[at], sent[at]].map((line) => JSON.stringify(line?.slice(0, CHARACTERS_COMPARED)));
  const difference = `The first difference is in line ${nearest.line + at}, which is ${real} and not ${given}.\n`;
  return (at < 0 ? '' : difference) + (whole ?? `The nearest match starts at line ${nearest.line}:\n${nearest.text}\n`);
}

/** Shows each place from the line before it, which is what tells them apart. */
export function describePlaces(text: string, places: Span[]): string {
  const around = ({ from }: Span): string => {
    const before = text
      .slice(Math.max(0, from - CHARACTERS_COMPARED), from)
      .split('\n')
      .slice(-2);
    return before.join('\n') + text.slice(from, from + CHARACTERS_COMPARED).split('\n', 1)[0];
  };
  return wholeIfShort(text) ?? `The places begin:\n${places.map(around).join('\n…\n').toWellFormed()}\n`;
}

function wholeIfShort(text: string): string | undefined {
  return text.length <= SHORT_FILE ? `The whole file is:\n${text}` : undefined;
}

/** The lines of `text` that the model most likely meant by `wanted`, exactly as they stand. */
function nearestMatch(text: string, wanted: string): { line: number; text: string } | undefined {
  const lines = text.split('\n');
  const wantedLines = wanted.trim().split('\n').slice(0, LINES_SHOWN);
  const start = bestStart(lines, wantedLines) ?? mostSimilarStart(lines, wantedLines);
  if (start === undefined) return undefined;
  const shown = lines.slice(start, start + wantedLines.length).join('\n');
  return { line: start + 1, text: shown.slice(0, CHARACTERS_SHOWN) };
}

/** Each line that is equal but for white space votes for a start; longer lines say more. */
function bestStart(lines: string[], wantedLines: string[]): number | undefined {
  const squeeze = (line: string): string => line.replace(/\s+/g, '');
  const wanted = wantedLines.map(squeeze);
  const votes = new Map<number, number>();
  for (const [at, line] of lines.map(squeeze).entries()) {
    const offset = line.length > 3 ? wanted.indexOf(line) : -1;
    if (offset >= 0) votes.set(at - offset, (votes.get(at - offset) ?? 0) + line.length);
  }
  const [best] = [...votes].sort((a, b) => b[1] - a[1]);
  return best && Math.max(0, best[0]);
}

function mostSimilarStart(lines: string[], wantedLines: string[]): number | undefined {
  const longest = wantedLines.reduce((a, b) => (b.length > a.length ? b : a));
  const wanted = letterPairs(longest);
  let best = { at: -1, score: CLOSE_ENOUGH };
  for (const [at, line] of lines.entries()) {
    const pairs = letterPairs(line);
    const score = (2 * [...pairs].filter((pair) => wanted.has(pair)).length) / (pairs.size + wanted.size);
    if (score > best.score) best = { at, score };
  }
  return best.at < 0 ? undefined : Math.max(0, best.at - wantedLines.indexOf(longest));
}

function letterPairs(line: string): Set<string> {
  const letters = line.trim().slice(0, CHARACTERS_COMPARED);
  return new Set(Array.from({ length: letters.length - 1 }, (_, at) => letters.slice(at, at + 2)));
}
