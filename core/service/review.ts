// Review after the fact: what differs from what the user last kept, and keeping or undoing it by hunk or by file.

import { note, type Scope, type TurnOutcome } from '../agent/turn';
import { committedSteps, headsAfter, roleOf } from '../agent/undo/gitState';
import { keepImages } from '../agent/undo/restore';
import { KeyedQueue } from '../base/async';
import { attempting } from '../base/errors';
import { newId } from '../base/ids';
import { plural } from '../base/text';
import { isSameJson } from '../base/values';
import { MAX_FILES_SHOWN } from '../protocol/agent';
import type { ReviewIntent } from '../protocol/intents';
import type { FileReview, ReviewHunk } from '../protocol/review';
import { isFileChange } from '../session/changes';
import { actions } from '../session/slice';
import type { Change, Reviewed, Session, UnreviewedFile } from '../session/types';
import { headAt } from '../workspace/checkout/git';
import { linesOf, type Replacement, withReplacements } from '../workspace/edits/merge';
import { asSaved, type Contents, hashOf } from '../workspace/files/contents';
import { currentContents } from '../workspace/files/current';
import { patchText } from '../workspace/files/diffSummary';
import { look, stampOf, stateAt } from '../workspace/files/versions';
import { standIn, textBefore } from './changedFiles';
import { countsOf, hunksBetween, type Step, textWithout } from './netChange';
import { undoChanges } from './undo';

const TOLD_OF_A_HUNK = 2_000;
const MAX_REVIEWED_BYTES = 4 * 1024 * 1024;

/** What is open in one file: the rest of a review that has begun, and the changes since. */
interface Open {
  file: string;
  path: string;
  begun?: Step;
  changes: Change[];
}

/** `lines` is absent if the file is no text. */
interface Difference {
  row: UnreviewedFile;
  lines?: { before: string; now?: Contents; hunks: (Replacement & { shown: ReviewHunk })[] };
}

export class Review {
  private readonly queue = new KeyedQueue();
  /** By file. The sidebar looks every few seconds, and a file that has not changed is not read again. */
  private readonly rows = new Map<string, { key: string; row?: UnreviewedFile }>();
  /** The commits that the open changes were last compared with. */
  private heads = '';

  constructor(private readonly scope: Scope) {}

  /** Puts the list into the session. */
  list(): Promise<void> {
    return this.queue.run('review', async () => {
      const { host, store } = this.scope;
      await this.keepWhatIsCommitted();
      const open = openFiles(store.session);
      const unsaved = new Set(open.length > 0 ? await host.editor?.unsavedFiles() : []);
      const files: UnreviewedFile[] = [];
      for (const each of open.slice(0, MAX_FILES_SHOWN)) {
        const stats = await look(each.file);
        const stamp = unsaved.has(each.file) ? undefined : stats ? stampOf(stats) : 'gone';
        const key = JSON.stringify([stamp, each.begun, each.changes.map(({ id }) => id)]);
        if (!stamp || this.rows.get(each.file)?.key !== key)
          this.rows.set(each.file, { key, row: (await differenceOf(this.scope, each))?.row });
        files.push(...[this.rows.get(each.file)?.row ?? []].flat());
      }
      const listed = { files, more: Math.max(0, open.length - MAX_FILES_SHOWN) };
      if (!isSameJson(listed, store.session.unreviewed)) store.dispatch(actions.changesListed(listed));
    });
  }

  async diffs(file?: string): Promise<FileReview[]> {
    await this.list();
    const wanted = openFiles(this.scope.store.session).filter((open) => !file || open.file === file);
    const diffs: FileReview[] = [];
    for (const open of wanted.slice(0, MAX_FILES_SHOWN)) {
      const difference = await differenceOf(this.scope, open);
      if (!difference) continue;
      const { lines } = difference;
      const before =
        lines?.before.toWellFormed() ??
        (await textBefore(this.scope, { ...open, before: stepsOf(open)[0]?.before ?? null }));
      diffs.push({
        file: open.file,
        before,
        after: await standIn(open.file),
        hunks: lines?.hunks.map(({ shown }) => shown) ?? [],
      });
    }
    return diffs;
  }

  keep({ file, hunk }: ReviewIntent): Promise<void> {
    return this.queue.run('review', async () => {
      const { store } = this.scope;
      const mark: Reviewed = { file, upTo: store.session.changes.length };
      const chosen = hunk && (await this.find(file, hunk));
      if (hunk && !chosen) return;
      if (chosen?.now && chosen.hunks.length > 1) {
        const kept = await asSaved({
          text: withReplacements(chosen.before, [chosen.hunk]).join(''),
          format: chosen.now.format,
        });
        await keepImages(this.scope, [kept, chosen.now]);
        Object.assign(mark, { before: kept.hash, after: chosen.now.hash });
      }
      store.dispatch(actions.filesReviewed([mark]));
    });
  }

  async undo({ file, hunk }: ReviewIntent): Promise<TurnOutcome | undefined> {
    const open = openFiles(this.scope.store.session).find((each) => each.file === file);
    const difference = open && (await differenceOf(this.scope, open));
    const chosen = hunk && (await this.find(file, hunk));
    if (!open || !difference || (hunk && !chosen)) return undefined;
    const { before, now, hunks = [] } = difference.lines ?? {};
    const isWhole = !open.begun && (!hunk || difference.row.state !== 'changed');
    if (isWhole || before === undefined || !now)
      return undoChanges(
        this.scope,
        open.changes.map(({ id }) => id),
      );
    const staying = chosen ? hunks.filter(({ from }) => from !== chosen.hunk.from) : [];
    const what = chosen ? `a change at line ${chosen.hunk.shown.from + 1} of` : `${plural(hunks.length, 'change')} to`;
    await attempting(`undo ${what} ${open.path}`, () =>
      this.write(open, now, withReplacements(before, staying).join(''), what),
    );
    return 'finished';
  }

  private async find(file: string, { id, from }: NonNullable<ReviewIntent['hunk']>) {
    const open = openFiles(this.scope.store.session).find((each) => each.file === file);
    const lines = open && (await differenceOf(this.scope, open))?.lines;
    const alike = lines?.hunks.filter(({ shown }) => shown.id === id) ?? [];
    const [hunk] = alike.length > 1 ? alike.filter(({ shown }) => shown.from === from) : alike;
    return lines && hunk && { ...lines, hunk };
  }

  private async write({ file, path }: Open, now: Contents, text: string, what: string): Promise<void> {
    const content = { text, format: now.format };
    const saved = await asSaved(content);
    await keepImages(this.scope, [now, saved]);
    const result = await this.scope.host.write({ id: newId(), file, expected: now.hash, content });
    if (!result.ok) throw new Error(result.error);
    note(this.scope, {
      tone: 'info',
      forUser: `Undid ${what} ${path}.`,
      forModel: `The user undid part of your work in ${path}:\n${await patchText(now.text, text, TOLD_OF_A_HUNK)}`,
      redo: [{ path, file, before: now.hash, after: saved.hash }],
    });
  }

  /** The user's commit keeps. One that the model has made is part of the work to be reviewed. */
  private async keepWhatIsCommitted(): Promise<void> {
    const { host, store } = this.scope;
    const { changes, readOnly, watching, running } = store.session;
    const open = openFiles(store.session).slice(0, MAX_FILES_SHOWN);
    const heads = [...new Set(open.map(({ file }) => headAt(file)))].join();
    // A commit that a running command has made is not recorded yet.
    if (heads === this.heads || readOnly || (watching && running)) return;
    const lastMove = changes.findLastIndex(
      (change) => !change.undone && (roleOf(change) === 'ref' || change.path.endsWith('HEAD')),
    );
    const steps = open.flatMap(({ file }) =>
      changes.flatMap((change, at) =>
        change.file === file && !change.undone
          ? { ...change, at, head: at < lastMove ? changes[lastMove]?.head : change.head }
          : [],
      ),
    );
    const committed = await committedSteps(steps, headsAfter(host.images, [], []));
    const marks = open.flatMap(({ file }) => {
      const upTo = (steps.findLast((step) => step.file === file && committed.has(step))?.at ?? -1) + 1;
      return upTo > 0 && upTo >= reviewedUpTo(store.session, file) ? { file, upTo } : [];
    });
    if (marks.length > 0) store.dispatch(actions.filesReviewed(marks));
    this.heads = heads;
  }
}

function reviewedUpTo({ reviewed, keptUpTo = 0 }: Session, file: string): number {
  return reviewed?.find((mark) => mark.file === file)?.upTo ?? keptUpTo;
}

function openFiles({ changes, reviewed = [], keptUpTo = 0 }: Session): Open[] {
  const marks = new Map(reviewed.map((mark) => [mark.file, mark]));
  const files = new Map<string, Open>();
  for (const [at, change] of changes.entries()) {
    if (at < keptUpTo || change.undone || !isFileChange(change)) continue;
    const { file, path } = change;
    const { upTo = 0, before, after } = marks.get(file) ?? {};
    const open = files.get(file) ?? { file, path, begun: before && after ? { before, after } : undefined, changes: [] };
    if (at >= upTo) open.changes.push(change);
    files.set(file, open);
  }
  return [...files.values()].filter((open) => stepsOf(open).length > 0);
}

function stepsOf({ begun, changes }: Open): Step[] {
  return begun ? [begun, ...changes] : changes;
}

/** Undefined if nothing differs any more. */
async function differenceOf({ host }: Scope, open: Open): Promise<Difference | undefined> {
  const { file, path, changes } = open;
  const [steps, stats] = [stepsOf(open), await look(file)];
  const wasThere = steps[0]?.before !== null;
  if (!stats && !wasThere) return undefined;
  const row = { path, file, added: 0, removed: 0, state: !stats ? 'deleted' : wasThere ? 'changed' : 'new' } as const;
  const isSmallFile = stats?.isFile() && stats.size <= MAX_REVIEWED_BYTES;
  // A file that is no text is still listed, and can be kept or undone as a whole.
  const now = isSmallFile ? await currentContents(host, file).catch(() => undefined) : undefined;
  const before = stats && !now ? undefined : await textWithout(host, file, steps, now ?? { hash: null, text: '' });
  const modeDiffers =
    changes.some(({ beforeMode, afterMode }) => beforeMode !== afterMode) &&
    changes.find(({ beforeMode }) => beforeMode)?.beforeMode !== stats?.mode;
  if (before === undefined)
    return modeDiffers || (await stateAt(file))?.hash !== steps[0]?.before ? { row } : undefined;

  const [old, found] = [linesOf(before), await hunksBetween(before, now?.text ?? '')];
  if (found.length === 0 && row.state === 'changed' && !modeDiffers) return undefined;
  let shift = 0;
  const hunks = found.map((hunk) => {
    const from = hunk.from + shift;
    shift += hunk.lines.length - (hunk.to - hunk.from);
    const id = hashOf(JSON.stringify([old.slice(hunk.from, hunk.to), hunk.lines])).slice(0, 16);
    return { ...hunk, shown: { id, from, to: from + hunk.lines.length } };
  });
  return { row: { ...row, ...countsOf(found) }, lines: { before, now, hunks } };
}
