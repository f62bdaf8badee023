// A draft that was kept as a file: marking it, making a draft of it again, and clearing it away once it is finished.

import { attempting, logFailure } from '../../base/errors';
import { newId } from '../../base/ids';
import { countOf, describeSize } from '../../base/text';
import { keptFiles, markKept } from '../../journal/keptFiles';
import { allCalls, isStillKept } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Draft, DraftUpdate } from '../../session/types';
import { describeDoubt } from '../../session/wording';
import { pieceOf } from '../../tools/toolbox';
import type { Contents } from '../../workspace/files/contents';
import { currentContents, currentHash } from '../../workspace/files/current';
import { locateAllowed, type Target } from '../../workspace/files/locate';
import { note, type Scope, warn } from '../turn';
import { clearKeptMark } from '../writes/commit';

const SIDE_FILE = /\.partial(?:-\d+)?(?:\.[^./\\]*)?$/;
const LAST_LINE_LENGTH = 200;

/** Text that a model wrote, with the path that it was meant for. */
export type Generated = Pick<Draft, 'text' | 'whole' | 'edit'> & { path?: string; seams?: number[] };

/** `meant` is the draft that the file stands in for. Without one, it is a file of its own, as after Save as. */
export async function announceKept(
  scope: Scope,
  { file, path }: Target,
  kept: Generated,
  meant?: Draft,
): Promise<void> {
  const [size, source] = [describeSize(kept.text), kept.path ?? 'a file'];
  const lines = (kept.seams ?? []).map((seam) => countOf('\n', kept.text.slice(0, seam)));
  const doubts = lines.map((line) => ` ${describeDoubt(path, line)}`).join('');
  const tone = doubts ? 'warning' : 'info';
  if (kept.whole && !meant?.patch && (meant?.file ?? file) === file) {
    const forModel = `The user saved your text for ${source} as the file ${path}.`;
    return note(scope, { tone, forUser: `Saved ${path} (${size}).${doubts}`, forModel: forModel + doubts });
  }
  await markAsKept(scope, { file, path }, meant);
  note(scope, {
    tone,
    forUser: `Kept the ${kept.whole ? 'text' : 'unfinished text'} as ${path} (${size}).${doubts}`,
    forModel: `The user kept the ${kept.whole ? '' : 'unfinished '}draft of ${source} as the file ${path}. It is no longer a draft.`,
    keptFile: file,
  });
  scope.host.editor?.showKeptFile(file).catch(logFailure('show the kept file'));
}

export async function markAsKept(
  scope: Scope,
  { file, path }: Pick<Target, 'file' | 'path'>,
  meant?: Draft,
): Promise<void> {
  const { host, store } = scope;
  try {
    const draft = meant && { ...meant, text: lastLineOf(meant.text) };
    await markKept(host, { file, sessionId: store.session.id, draft });
    host.editor?.keptFilesChanged();
  } catch (error) {
    warn(scope, `${path} could not be marked as unfinished`, error);
  }
}

/** Makes a draft of what a kept file holds now, for the file that was meant. Undefined if it is no longer kept. */
export function draftFromKept(scope: Scope, file: string): Promise<Draft | undefined> {
  const { host, store } = scope;
  return attempting(`continue ${file}`, async () => {
    const record = (await keptFiles(host)).find((kept) => kept.file === file);
    if (!record && !isStillKept(store.session, file)) return undefined;
    const kept = await locateAllowed(host, file);
    const contents = await currentContents(host, file);
    if (!contents?.text) throw new Error('it is empty or gone');
    const update = draftOf(kept, contents, record?.draft ?? (await meantInSession(scope, file)));

    // The click counts as the user speaking, so the resume limit starts afresh.
    store.dispatch(actions.userSpoke({ kind: 'user', id: newId(), text: 'Continue writing.' }));
    // An earlier click may have made this draft already, and it may have grown since.
    const waiting = store.session.drafts.find(
      (draft) => draft.file === update.file && draft.text.startsWith(update.append),
    );
    if (waiting) return waiting;
    store.dispatch(actions.draftUpdated(update));
    note(scope, {
      tone: 'info',
      forModel: `The user wants the text in ${kept.path} finished. It is a draft of ${update.path} again.`,
      fileSeen: update.file === file ? { file, hash: contents.hash } : undefined,
    });
    return store.session.drafts.at(-1);
  });
}

function draftOf({ path, file }: Target, { text, hash }: Contents, meant: Draft | undefined): DraftUpdate {
  const append = withoutAddedLineBreak(text, meant?.text ?? '');
  const seams = meant?.seams.filter((seam) => seam <= append.length) ?? [];
  const { id = newId(), closed, whole, patch } = meant ?? {};
  const held = { id, keep: 0, append, seams, closed, whole, patch, reason: `${path} was kept unfinished.` };
  if (!meant || meant.file === file) return { ...held, path, file, targetHash: hash };
  const keptAs = [...(meant.keptAs ?? []).filter((copy) => copy.file !== file), { file, hash }];
  return { ...held, path: meant.path, file: meant.file, targetHash: meant.targetHash, edit: meant.edit, keptAs };
}

/** For a side file whose mark was dismissed, or is too old to say what it was kept from. */
async function meantInSession({ host, store: { session } }: Scope, file: string): Promise<Draft | undefined> {
  const { draftId, endedDraft } = session.changes.findLast((change) => change.file === file) ?? {};
  if (!draftId || !SIDE_FILE.test(file)) return undefined;
  if (endedDraft) return endedDraft;
  const first = allCalls(session).findLast((call) => call.draftId === draftId && pieceOf(call)?.startsAfresh);
  const piece = first && pieceOf(first);
  if (!piece?.path) return undefined;
  const target = await locateAllowed(host, piece.path);
  const place = { path: target.path, file: target.file, targetHash: await currentHash(host, target.file) };
  return { id: draftId, revision: 0, ...place, text: '', edit: piece.edit, seams: [], reason: '' };
}

/** Many editors end a file with a line break when it is saved, which would part the broken line from its rest. */
function withoutAddedLineBreak(text: string, keptText: string): string {
  const [trimmed, brokenLine] = [text.replace(/\r?\n$/, ''), lastLineOf(keptText)];
  return brokenLine !== '' && trimmed.endsWith(brokenLine) ? trimmed : text;
}

function lastLineOf(text: string): string {
  return text.slice(Math.max(text.lastIndexOf('\n') + 1, text.length - LAST_LINE_LENGTH));
}

/** Removes the side files of a draft that has been written, unless the user has changed them since. */
export async function removeKeptCopies(scope: Scope, { keptAs = [] }: Draft): Promise<void> {
  const { host, store } = scope;
  for (const { file, hash } of keptAs) {
    const result = await host.write({ id: newId(), file, expected: hash, content: null });
    await clearKeptMark(scope, file);
    if (!result.ok && (await currentHash(host, file)) !== null) {
      note(scope, { tone: 'warning', forUser: `${file} is no longer needed, but was not removed: ${result.error}.` });
      continue;
    }
    const keeps = store.session.changes.filter((change) => change.file === file && !change.callId);
    store.dispatch(actions.changesUndone({ ids: keeps.map(({ id }) => id) }));
  }
}
