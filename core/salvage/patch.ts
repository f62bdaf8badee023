// Reading a patch in OpenAI's V4A format, whole or cut.
import type { Piece } from './types';

const HEADER = /^\*\*\* (Add|Update|Delete) File: *(.*\S)[ \t]*\r?\n/gm;
const FRAME = /^\*\*\* (?:Begin|End) Patch[ \t]*(?:\r?\n|$)/m;
export const END_OF_PATCH = /^\*\*\* End Patch[ \t]*\r?$/m;

export interface PatchHunk {
  /** Lines of the file that come before the hunk, in this order, such as the head of its function. */
  after: string[];
  old: string[];
  new: string[];
  atEnd: boolean;
}

export type Section = { path: string } & (
  | { kind: 'add'; text: string }
  | { kind: 'delete' }
  | { kind: 'update'; hunks: PatchHunk[]; moveTo?: string }
);

interface RawSection {
  verb: string;
  path: string;
  /** Where its header and its body begin in the patch. */
  from: number;
  bodyAt: number;
  body: string;
}

function rawSections(patch: string): RawSection[] {
  const headers = [...patch.matchAll(HEADER)];
  return headers.map(({ 0: header, 1: verb = '', 2: path = '', index: from }, index) => {
    const bodyAt = from + header.length;
    return { verb, path, from, bodyAt, body: patch.slice(bodyAt, headers[index + 1]?.index) };
  });
}

export function pathsIn(patch: string): string[] {
  return rawSections(patch).map(({ path }) => path);
}

/** Throws if a line has no place in the format. What stands round the patch, such as a heredoc, is passed over. */
export function parsePatch(patch: string): Section[] {
  const sections = rawSections(patch);
  const stray = /^(?:\*\*\* (?!Begin Patch)|@@|[+-]).*/m.exec(patch.slice(0, sections[0]?.from))?.[0];
  if (stray && !END_OF_PATCH.test(stray)) throw misplaced(stray, 'the patch', '"*** Update File: " or the like');
  return sections.map(({ verb, path, body }): Section => {
    const [own = ''] = body.split(FRAME);
    // Blank lines at the end only set the next section off.
    const lines = own.replace(/(?:\r?\n)+$/, '').split(/\r?\n/);
    if (own.trim() === '') lines.length = 0;
    if (verb === 'Update') return { kind: 'update', path, ...updateIn(path, lines) };
    if (verb === 'Delete') return { kind: 'delete', path };
    const bare = lines.find((line) => line !== '' && !line.startsWith('+'));
    if (bare !== undefined) throw misplaced(bare, path, '"+"');
    return { kind: 'add', path, text: lines.map((line) => `${line.slice(1)}\n`).join('') };
  });
}

function updateIn(path: string, lines: string[]): { hunks: PatchHunk[]; moveTo?: string } {
  const moveTo = /^\*\*\* Move to: *(.*\S)/.exec(lines[0] ?? '')?.[1];
  const fresh = (): PatchHunk => ({ after: [], old: [], new: [], atEnd: false });
  const isEmpty = (hunk: PatchHunk): boolean => hunk.old.length + hunk.new.length === 0;
  let hunk = fresh();
  const hunks = [hunk];
  for (const line of lines.slice(moveTo ? 1 : 0)) {
    if (line.startsWith('@@')) {
      if (!isEmpty(hunk)) {
        hunk = fresh();
        hunks.push(hunk);
      }
      // Models mix in the ranges of a unified diff, which they count badly.
      const head = line.replace(/^@@(?: *-\d[\d,]* \+[\d,]+)?(?: *@@)?/, '').trim();
      if (head) hunk.after.push(head);
    } else if (line.trim() === '*** End of File') hunk.atEnd = true;
    else if (line === '' && isEmpty(hunk)) continue;
    else if (/^(?:[ +-]|$)/.test(line)) {
      if (line[0] !== '+') hunk.old.push(line.slice(1));
      if (line[0] !== '-') hunk.new.push(line.slice(1));
    } else throw misplaced(line, path, 'a space, "-", "+" or "@@"');
  }
  const filled = hunks.filter((each) => !isEmpty(each));
  if (filled.length === 0 && !moveTo) throw new Error(`it has no change for ${path}`);
  return { hunks: filled, moveTo };
}

function misplaced(line: string, where: string, start: string): Error {
  return new Error(`the line ${JSON.stringify(line.slice(0, 100))} in ${where} must begin with ${start}`);
}

/**
 * The text of a cut patch's last section that has any. That of a new file is the file's own text. That of an update
 * is its hunks, since nobody knows which lines the cut one would have gone on to replace.
 */
export function pieceOfPatch(patch: string): Piece | undefined {
  const last = rawSections(patch).findLast(({ verb, body }) => verb !== 'Delete' && /^[^*]/m.test(body));
  if (!last) return undefined;
  const { verb, path, from, bodyAt, body } = last;
  const end = body.search(verb === 'Add' ? /^\*/m : END_OF_PATCH);
  const text = body.slice(0, end < 0 ? undefined : end);
  const common = { path, startsAfresh: true, closed: end >= 0 || bodyAt + body.length < patch.length };
  if (verb === 'Add') return { ...common, text: text.replace(/(?<=^|\n)\+/g, ''), patch: patch.slice(0, from) };
  return { ...common, text, patch: patch.slice(0, bodyAt), edit: { whole: [], oldText: patch.slice(from, bodyAt) } };
}
