// Commands and MCP tools do not say what they change, so it is found by snapshots: one before and one after each,
// and more for as long as one runs in the background.

import { existsSync, lstatSync } from 'node:fs';
import { sep } from 'node:path';
import { KeyedQueue } from '../../base/async';
import { describeError, errorCode, ifInReach, logFailure } from '../../base/errors';
import { newId } from '../../base/ids';
import { firstFew } from '../../base/text';
import { actions } from '../../session/slice';
import type { Change, Watch } from '../../session/types';
import { readLog, readMark, removeMark, rivalsOf, setLastBeat, setMark, tell } from '../../workspace/checkout/marks';
import type { Snapshot } from '../../workspace/checkout/store';
import type { Job } from '../../workspace/exec/job';
import { contains, outermost, shownPath } from '../../workspace/files/paths';
import { foldersAbove } from '../../workspace/files/versions';
import { makePlaceholder, removePlaceholder } from '../../workspace/sandbox/placeholder';
import { survey } from '../../workspace/sandbox/survey';
import type { CommandWatch, WatchedCall } from '../turn';
import { note, type Scope, warn } from '../turn';
import { pruneIfDue } from './restore';

/** Between two looks at a background command. The pause doubles while the command keeps changing files. */
const PAUSE_MS = { least: 2_000, most: 600_000 };

interface Author {
  callId: string;
  turn: string;
  /** What its sandbox keeps from being changed. Absent if it has none. */
  readOnly?: string[];
  /** Set once it runs in the background. */
  job?: Job;
}

/** One conversation's watch over its commands. */
export class Watcher implements CommandWatch {
  private authors: Author[] = [];
  /** By root: what the next snapshot is compared with. */
  private readonly baselines = new Map<string, Snapshot>();
  private readonly queue = new KeyedQueue();
  private mark: { id: string; stopBeating(): void } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private pause = PAUSE_MS.least;
  /** Set while commands have made changes that are not recorded. Those made since that time may be anyone's. */
  private behind: { since: number; why?: string } | undefined;

  constructor(private readonly scope: Scope) {}

  private get roots(): string[] {
    return outermost(this.scope.host.roots);
  }

  get isBehind(): boolean {
    return this.behind !== undefined;
  }

  /** Takes the first snapshot while the model thinks, so that its first command need not wait for it. */
  prepare(signal: AbortSignal): void {
    // The command tries again, and names the cause.
    const { checkouts, sandbox } = this.scope.host;
    for (const root of this.roots)
      checkouts
        .of(root)
        .snapshot(signal)
        .then(() => survey(root, sandbox.listings, signal))
        .catch(() => undefined);
  }

  async during<T>(call: WatchedCall, work: (uncovered: string[]) => Promise<T>): Promise<T> {
    const { host, store } = this.scope;
    const author: Author = { callId: call.callId, turn: store.session.turn };
    let uncovered: string[] = [];
    try {
      uncovered = await this.inTurn(() => this.begin(author, call));
    } catch (error) {
      await this.inTurn(() => this.endIfIdle());
      call.signal.throwIfAborted();
      await call.withoutUndo(describeError(error));
      this.record(
        author,
        this.roots.map((root) => this.notKept(author, root)),
      );
      return work([]);
    }
    try {
      return await work(uncovered);
    } finally {
      author.readOnly = call.sandboxed ? host.sandbox.readOnly : undefined;
      author.job = host.background.running().find((job) => !this.authors.some((other) => other.job === job));
      this.pause = PAUSE_MS.least;
      await this.inTurn(() => this.lookAndGoOn());
    }
  }

  /** Brings the record up to date with what background commands have done, and with what an earlier look missed. */
  async look(): Promise<void> {
    const hasNews = (): boolean => this.authors.length > 0 && this.authors.every(({ job }) => job);
    await this.inTurn(async () => (this.behind || hasNews()) && this.lookAndGoOn());
  }

  /** For taking back, which must know of all that commands have done. */
  async catchUp(): Promise<void> {
    await this.look();
    if (this.behind) throw new Error(this.behind.why);
  }

  /** What is still not recorded then is left to `recover`. */
  async close(): Promise<void> {
    await this.look();
    clearTimeout(this.timer);
    this.mark?.stopBeating();
    if (this.mark && this.behind?.since) setLastBeat(this.scope.host.home, this.mark.id, this.behind.since);
  }

  /** Ends the commands and records their work, for a process that is about to end. */
  interrupt(): Promise<void> {
    return this.inTurn(async () => {
      const { background } = this.scope.host;
      await Promise.all([background.foreground?.kill(), background.endAll()]);
      await this.lookAndGoOn();
    });
  }

  /** Records what has changed since a dead process last looked. Only what is older than its death is surely its work. */
  recover(): Promise<void> {
    return this.inTurn(async () => {
      const { host, store } = this.scope;
      const watch = store.session.watching;
      if (!watch || this.mark) return;
      const author = { callId: watch.callId, turn: watch.turn ?? store.session.turn };
      this.authors = [author];
      this.mark = { id: watch.mark ?? '', stopBeating: () => undefined };
      this.behind = { since: (watch.mark && readMark(host.home, watch.mark)?.beat) || 0 };
      for (const { root, id } of watch.snapshots) {
        const before = (await host.checkouts.of(root).store()).load(id);
        if (before) this.baselines.set(root, before);
        else this.record(author, [this.lost(author, root, 'its snapshot is gone')]);
      }
      await this.lookAndGoOn();
    });
  }

  private inTurn<T>(task: () => Promise<T>): Promise<T> {
    return this.queue.run('watch', task);
  }

  private async begin(author: Author, { signal, sandboxed }: WatchedCall): Promise<string[]> {
    const { host } = this.scope;
    clearTimeout(this.timer);
    if (this.authors.length > 0) await this.recordChanges();
    else this.baselines.clear();
    const id = newId();
    this.mark ??= { id, stopBeating: setMark(host.home, id, this.roots) };
    for (const root of this.roots.filter((each) => !this.baselines.has(each))) {
      this.baselines.set(root, await host.checkouts.of(root).snapshot(signal));
    }
    const [{ uncovered }, { isLinked }] = await Promise.all([
      import('../../workspace/checkout/tree'),
      import('../../workspace/checkout/store'),
    ]);
    const places = sandboxed ? [...this.baselines.values()].flatMap(({ tree }) => uncovered(tree, isLinked)) : [];
    if (this.roots.some((root) => places.some((place) => contains(place, root))))
      throw new Error('too many of its files are too large to keep, unreadable, or linked from elsewhere');
    await this.announce(author);
    if (sandboxed) for (const root of this.roots) makePlaceholder(root);
    this.authors.push(author);
    return places;
  }

  /** Stores the baselines and names them in the journal, so that recovery can take over. */
  private async announce({ callId, turn }: Author): Promise<void> {
    const { host, store } = this.scope;
    const snapshots: Watch['snapshots'] = [];
    for (const [root, snapshot] of this.baselines) {
      snapshots.push({ root, id: snapshot.id ?? (await host.checkouts.of(root).store()).save(snapshot) });
    }
    store.dispatch(actions.watchStarted({ callId, turn, mark: this.mark?.id, snapshots }));
    store.flush();
  }

  private async lookAndGoOn(): Promise<void> {
    clearTimeout(this.timer);
    // The user has been told of a shortage, and the next look tries again.
    const found = await this.recordChanges().catch((error: unknown) => {
      if (!this.behind?.why) throw error;
      return false;
    });
    const latest = this.authors.at(-1);
    if (latest && found)
      await this.announce(latest).catch((error: unknown) => warn(this.scope, 'A snapshot was not saved', error));
    if (found || this.behind) this.pause = Math.min(this.pause * 2, PAUSE_MS.most);
    await this.endIfIdle();
  }

  private async endIfIdle(): Promise<void> {
    const { host, store } = this.scope;
    if (this.authors.length > 0) {
      this.timer = setTimeout(() => this.look().catch(logFailure('look at a background command')), this.pause).unref();
      return;
    }
    const { mark } = this;
    if (!mark) return;
    this.mark = undefined;
    mark.stopBeating();
    const untidy = (error: unknown): void => warn(this.scope, 'Could not tidy up after a command', error);
    try {
      const rivals = rivalsOf(host.home, mark.id, this.roots);
      tell(host.home, rivals, [{ overlap: true }]);
      removeMark(host.home, mark.id);
      // Removing it would lift its protection in every sandbox.
      if (rivals.length === 0) for (const root of this.roots) removePlaceholder(root);
    } catch (error) {
      untidy(error);
    }
    // Only now, so that recovery tidies up if this process has died first.
    store.dispatch(actions.watchEnded());
    await pruneIfDue(this.scope).catch(untidy);
  }

  /** True if anything had changed. Commands that have ended are watched no longer. */
  private async recordChanges(): Promise<boolean> {
    const { authors, mark } = this;
    const author = authors.at(-1);
    if (!author || !mark) return false;
    const goingOn = authors.filter(({ job }) => job && !job.ending);
    const [baselines, ended] = [[...this.baselines], author.job ? 0 : Date.now()];
    const changes = await this.findAll(author, mark.id).catch((error: unknown) => {
      // A command may itself have filled the disk. The baselines stay, so that Undo works once there is room.
      for (const baseline of baselines) this.baselines.set(...baseline);
      const why = `What the last command changed is not known yet: ${describeError(error)}. It can be undone once that is put right.`;
      if (!this.behind?.why) note(this.scope, { tone: 'warning', forUser: why });
      this.behind = { since: this.behind?.since ?? ended, why };
      throw error;
    });
    this.record(author, changes);
    this.authors = goingOn;
    this.behind = undefined;
    await this.warnOfUnsaved(changes);
    // The user has approved whatever runs outside the sandbox.
    const wasApproved = !author.readOnly && !author.job;
    if (changes.length > 0 && !wasApproved && authors.some(({ readOnly }) => readOnly)) {
      const { takeBackPlanted } = await import('./planted');
      await takeBackPlanted(this.scope, changes, {
        whole: !author.job,
        asks: !this.isAtWork(author) || !author.readOnly,
      });
    }
    return changes.length > 0;
  }

  /** The changes in every root, with those marked whose author is in doubt. */
  private async findAll(author: Author, mark: string): Promise<Change[]> {
    const { host, store } = this.scope;
    const since = Math.min(...[...this.baselines.values()].map(({ time }) => time));
    let changes: Change[] = [];
    for (const [root, before] of [...this.baselines]) {
      const found = await this.compare(author, root, before, mark).catch((error: unknown) => {
        if (isShortage(error)) throw error;
        return this.lost(author, root, error);
      });
      changes = changes.concat(found);
    }
    const isAlone = rivalsOf(host.home, mark, this.roots).length === 0 && !readLog(host.home, mark, since).overlapped;
    const isOwnTurn = this.isAtWork(author) && this.authors.every(({ turn }) => turn === store.session.turn);
    const isSure = (change: Change): boolean => (this.behind ? isOlder(change, this.behind.since) : isOwnTurn);
    return changes.map((change) => (isAlone && isSure(change) ? change : { ...change, unsure: true }));
  }

  /** With no turn at work, it is as likely the user who has changed a file. */
  private isAtWork({ job }: Author): boolean {
    return !job || this.scope.store.session.running;
  }

  private async compare(author: Author, root: string, before: Snapshot, mark: string): Promise<Change[]> {
    const { host } = this.scope;
    const { callId, turn } = author;
    const sandboxed = this.authors.length > 0 && this.authors.every(({ readOnly }) => readOnly);
    const isOutOfReach = (file: string): boolean =>
      sandboxed &&
      this.authors.every(({ readOnly }) => readOnly?.some((place) => file === place || file.startsWith(place + sep)));
    const checkout = host.checkouts.of(root);
    const [store, after] = await Promise.all([checkout.store(), checkout.snapshot()]);
    this.baselines.set(root, after);
    const { written } = readLog(host.home, mark, before.time);
    return await (await import('./findings')).findChanges(
      host,
      { callId, turn },
      { store, before, after, written, sandboxed, isOutOfReach },
    );
  }

  private lost(author: Author, root: string, cause: unknown): Change {
    warn(this.scope, `What the last command or tool did in ${root} cannot be undone`, cause);
    return this.notKept(author, root);
  }

  private notKept({ callId, turn }: Author, root: string): Change {
    const path = shownPath(this.scope.host.roots, root);
    const nothing = { before: null, after: null, added: 0, removed: 0 };
    return { id: newId(), turn, callId, watched: true, notKept: true, path, file: root, ...nothing };
  }

  private record({ callId }: Author, changes: Change[]): void {
    if (changes.length > 0) this.scope.store.dispatch(actions.changesFound({ callId, changes }));
  }

  /** The editor would otherwise tell of it only at the next save, and offer to overwrite the command's work. */
  private async warnOfUnsaved(changes: Change[]): Promise<void> {
    const { editor } = this.scope.host;
    const unsaved = new Set(
      changes.length > 0 ? await editor?.unsavedFiles().catch(logFailure('list the unsaved files')) : [],
    );
    const paths = firstFew(changes.filter(({ file }) => unsaved.has(file)).map(({ path }) => path)).join(', ');
    if (!paths) return;
    this.scope.store.dispatch(
      actions.warned({
        warning: `A command has changed ${paths} on disk, and you have unsaved changes there. When you save, choose Compare to keep both.`,
      }),
    );
  }
}

/** Of room on the disk, or of file handles. Unlike other faults, it passes. */
function isShortage(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT', 'EMFILE', 'ENFILE'].includes(errorCode(error) ?? '');
}

/** Putting a deleted file back destroys nothing, so there the moment of death is read generously. */
function isOlder({ file, after }: Change, died: number): boolean {
  const nearest =
    [file, ...foldersAbove(file).reverse()].find((path) => existsSync(path) || (path === file && after !== null)) ??
    file;
  const changed = ifInReach(() => lstatSync(nearest))?.ctimeMs ?? Number.POSITIVE_INFINITY;
  return changed <= died + (after === null ? 1_000 : 0);
}
