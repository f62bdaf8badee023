// Judges a finished file by its text. Nothing here reads the seam's own verdict.
import { extname } from 'node:path';
import { transform } from 'esbuild';
import { syntaxFaults } from '../../../core/salvage/syntax';
import type { Cut } from './cuts';

export interface Judgement {
  /** `held`: nothing was written, and the draft waits. */
  outcome: 'joined' | 'held' | 'wrong';
  /** Why the join is wrong, or what the model's own text lacks though the join is clean. */
  fault?: string;
}

/** This much of the draft, from a line's start and not counting white space, does not come twice by chance. */
const DOUBLED_LENGTH = 60;
const SHORTEST_STUTTER = 4;
/** An error this many lines after the cut, or nearer, is the seam's. */
const SEAM_LINES = 2;

export async function judge(cut: Cut, file: string | undefined, draftKept: boolean): Promise<Judgement> {
  if (file === undefined) return draftKept ? { outcome: 'held' } : { outcome: 'wrong', fault: 'the draft is gone' };
  const errorLine = await firstErrorLine(cut.path, file);
  const fault = faultOfJoin(cut, file, errorLine);
  if (fault) return { outcome: 'wrong', fault };
  if (errorLine) return { outcome: 'joined', fault: 'a syntax error further on' };
  const absent = cut.parts.filter((part) => !file.includes(part));
  return { outcome: 'joined', fault: absent.length > 0 ? `it lacks ${absent.join(', ')}` : undefined };
}

function faultOfJoin(cut: Cut, file: string, errorLine: number | undefined): string | undefined {
  if (!file.startsWith(cut.draft)) return 'the draft was changed';
  const rest = file.slice(cut.draft.length);
  if (!rest.trim()) return 'nothing was added';
  if (isDoubled(cut, rest)) return 'text is doubled';
  if (/<\/?(resume_from|tool_call)>/.test(rest) || occurrences(file, '```') % 2 === 1) return 'stray markup';
  if (errorLine <= lineCount(cut.draft) + SEAM_LINES) return 'a syntax error at the seam';
  return undefined;
}

/** Whatever the original repeats too is not held against the model. */
function isDoubled({ draft, original }: Cut, rest: string): boolean {
  const [bareDraft, bareRest] = [squeeze(draft), squeeze(rest)];
  const comesTooOften = (text: string) =>
    occurrences(bareDraft + bareRest, text) > occurrences(squeeze(original), text);
  const ends = Array.from(bareDraft, (_, start) => bareDraft.slice(start));
  const stutters = ends.some(
    (end) => end.length >= SHORTEST_STUTTER && bareRest.startsWith(end) && comesTooOften(end + end),
  );
  const passages = [...draft.matchAll(/^/gm)].map(({ index }) => squeeze(draft.slice(index)).slice(0, DOUBLED_LENGTH));
  return stutters || passages.some((passage) => passage.length === DOUBLED_LENGTH && comesTooOften(passage));
}

/** esbuild and `JSON.parse` check what they can, as a second opinion. The rest is left to the product's parsers. */
async function firstErrorLine(path: string, text: string): Promise<number | undefined> {
  const kind = extname(path).slice(1);
  if (['js', 'ts', 'css'].includes(kind)) {
    const { errors = [], warnings } = await transform(text, { loader: kind }).catch((failure) => failure);
    return [...errors, ...warnings.filter(({ id }) => id === 'css-syntax-error')][0]?.location.line;
  }
  const at = kind === 'json' ? jsonErrorAt(text) : (await syntaxFaults(path, text))?.[0]?.at;
  return at === undefined ? undefined : lineCount(text.slice(0, at));
}

function jsonErrorAt(text: string): number | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch ({ message }) {
    // An error that names no place is taken for the seam's, unless the text merely ended early.
    return Number(/position (\d+)/.exec(message)?.[1] ?? (/end of JSON/.test(message) ? text.length : 0));
  }
}

const squeeze = (text: string): string => text.replace(/\s/g, '');
const occurrences = (text: string, part: string): number => text.split(part).length - 1;
const lineCount = (text: string): number => occurrences(text, '\n') + 1;
