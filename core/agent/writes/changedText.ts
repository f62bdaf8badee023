// The text that a change gives, if the model knows enough of the file to make that change.

import { withLineFeeds } from '../../base/text';
import type { Rewrite } from '../../protocol/language';
import { findPlaceholder } from '../../salvage/losses';
import type { PatchHunk } from '../../salvage/patch';
import type { Edit } from '../../salvage/types';
import { type Knowledge, knowledgeOf } from '../../session/filesSeen';
import type { Session, Span } from '../../session/types';
import { applyEdits, type Edited } from '../../workspace/edits/applyEdits';
import { applyHunks } from '../../workspace/edits/applyHunks';
import { linesOf, replacements } from '../../workspace/edits/merge';
import type { Contents } from '../../workspace/files/contents';
import { strayBytesError } from '../../workspace/files/encoding';
import { withEndingsOf } from '../../workspace/files/lineEndings';
import type { Target } from '../../workspace/files/locate';
import { didYouMean } from '../../workspace/files/nearName';
import { isNotebook, type Workspace } from '../../workspace/files/paths';
import { refuseIfPartlyRead, refuseIfStale } from '../../workspace/files/unread';

/** All of the new text, or the edits or hunks that give it. */
export type TextChange = string | Edit[] | { hunks: PatchHunk[] } | Rewrite;

type Changed = Pick<Edited, 'text' | 'loose'>;

export async function changedText(
  workspace: Workspace,
  { target, change }: { target: Target; change: TextChange },
  before: Contents | undefined,
  session: Session,
): Promise<Changed> {
  // It takes a walk through the whole history, and most edits need none.
  const known = (): Knowledge | undefined => knowledgeOf(session, target.file);
  if (typeof change === 'string') {
    if (isNotebook(target.file)) await checkNewNotebook(change, before, known());
    return { text: before ? await rewritten(before, change, known()) : change, loose: false };
  }
  if (!before) {
    const next = 'Find the file that you mean with search_files, or create a new one with write_file.';
    throw new Error(`it does not exist. ${(await didYouMean(workspace, target)) ?? next}`);
  }
  if (!Array.isArray(change) && 'from' in change) {
    if (withLineFeeds(before.text) !== withLineFeeds(change.from)) throw new Error('it has changed meanwhile');
    return { text: withEndingsOf(before.text, change.to), loose: false };
  }
  // A miss quotes the file, and that must be no way round the approval that reading it needs.
  if (target.caution || target.secret) refuseIfStale(known(), before);
  /** Searches that have shown each line which changes are as good as a read. */
  async function requireKnown(changed: string): Promise<void> {
    if (known()?.hash === before?.hash || !before) return;
    const wasFound = foundBySearches(session, target);
    const [old, hunks] = [
      linesOf(withLineFeeds(before.text)),
      await replacements(withLineFeeds(before.text), withLineFeeds(changed)),
    ];
    const isShown = ({ from, to }: Span): boolean =>
      to > from && old.slice(from, to).every((text, at) => wasFound(from + at + 1, text.replace('\n', '')));
    if (!hunks?.every(isShown)) refuseIfStale(known(), before);
  }
  if (Array.isArray(change))
    return edited(before, change, requireKnown, isNotebook(target.file) ? editNotebook : applyEdits);
  const edits = change.hunks.map((hunk) => ({ old_text: hunk.old.join('\n'), new_text: hunk.new.join('\n') }));
  return edited(
    before,
    edits,
    requireKnown,
    isNotebook(target.file) ? editNotebook : (text) => applyHunks(text, change.hunks),
  );
}

/** Whether a search has shown the model that line of the file, as it is now. */
function foundBySearches({ history }: Session, { path }: Target): (line: number, text: string) => boolean {
  const shown = new Set(
    history
      .flatMap((entry) => (entry.kind === 'reply' && entry.maxChars === undefined ? entry.calls : []))
      .flatMap(({ name, result }) => (name === 'search_files' && result ? result.text.split('\n') : [])),
  );
  return (line, text) => shown.has(`${path}:${line}:${text}`) || shown.has(`${path}-${line}-${text}`);
}

async function checkNewNotebook(
  text: string,
  before: Contents | undefined,
  known: Knowledge | undefined,
): Promise<void> {
  const { cellsOf } = await import('../../workspace/edits/notebook');
  if (!cellsOf(text)) throw new Error('a notebook must be JSON with a list of "cells", and this text is not');
  if (before && cellsOf(before.text)?.length && !known?.whole)
    throw new Error('this would drop outputs that you have not seen. Change its cells with edit_file');
}

/** Edits are meant for the cells. One that only fits the JSON itself applies there, if a notebook is left. */
async function editNotebook(text: string, edits: Edit[]): Promise<Edited> {
  const { cellsOf, editCells } = await import('../../workspace/edits/notebook');
  if (!cellsOf(text)) return applyEdits(text, edits);
  const [inCells] = await Promise.allSettled([editCells(text, edits)]);
  if (inCells.status === 'fulfilled') return inCells.value;
  const [inJson] = await Promise.allSettled([applyEdits(text, edits)]);
  if (inJson.status === 'fulfilled' && cellsOf(inJson.value.text)) return inJson.value;
  throw inCells.reason;
}

async function rewritten(before: Contents, text: string, known: Knowledge | undefined): Promise<string> {
  refuseIfStale(known, before);
  if (before.format.strays) throw strayBytesError(before.format, 'replacing all of it');
  refuseIfPartlyRead(known, before);
  if (isNumbered(text) && !isNumbered(before.text))
    throw new Error('the line numbers that read_file shows are no part of the file');
  await refusePlaceholder(before.text, text);
  return withEndingsOf(before.text, text);
}

function isNumbered(text: string): boolean {
  return text.startsWith('1\t') && linesOf(text).every((line, index) => line.startsWith(`${index + 1}\t`));
}

async function edited(
  before: Contents,
  edits: Edit[],
  requireKnown: (changed: string) => Promise<void>,
  apply: typeof applyEdits,
): Promise<Edited> {
  for (const { old_text, new_text } of edits) {
    if (before.format.strays && old_text.includes('\ufffd')) {
      throw strayBytesError(before.format, 'an edit that includes them');
    }
    await refusePlaceholder(old_text, new_text);
  }
  const result = await apply(before.text, edits);
  // A unique match is its own proof of reading.
  if (!result.unique) await requireKnown(result.text);
  return result;
}

async function refusePlaceholder(old: string, changed: string): Promise<void> {
  const placeholder = await findPlaceholder(old, changed);
  const advice = 'Write the code out, or edit only the part that changes.';
  if (placeholder) throw new Error(`the placeholder "${placeholder}" would replace real code. ${advice}`);
}
