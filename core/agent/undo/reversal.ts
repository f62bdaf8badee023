// Working out what taking changes back would make of each file. No file is changed here.

import { readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { describeError, logFailure } from '../../base/errors';
import { FOLDER, isContent, isInGit } from '../../session/changes';
import type { Change, Transition } from '../../session/types';
import { merge } from '../../workspace/edits/merge';
import type { BeforeImages } from '../../workspace/files/beforeImages';
import { ShutFolders } from '../../workspace/files/shutFolders';
import { foldersAbove, isLink, isReadOnly, look, type State, stateAt, versionOf } from '../../workspace/files/versions';
import { checkWritable } from '../../workspace/files/writer';
import type { ConversationHost } from '../../workspace/host';
import { committedSteps, mergeIndex, roleOf, settleGit } from './gitState';

const MAX_MERGED_BYTES = 16 * 1024 * 1024;

/** A change, or what an Undo did. */
export type Step = Transition & Partial<Pick<Change, 'id' | 'callId' | 'unsure' | 'notKept'>>;

export interface Conflict {
  path: string;
  file: string;
  why: string;
  /** Nothing is in the way but that its author is unknown. */
  unsure?: boolean;
}

export interface Reversal {
  /** What to do to each file that would change, without those in conflict. */
  transitions: Transition[];
  /** Git's objects, which stay. A Redo brings them back if git has dropped them by then. */
  spared: Transition[];
  conflicts: Conflict[];
  /** The steps that are not taken back: those in conflict, and those that have been committed. */
  staying: Set<Step>;
}

/** `done` is in the order that it happened. What else has changed in those files since then stays. */
export async function planReversal(host: ConversationHost, done: Step[], evenUnsure = false): Promise<Reversal> {
  const shut = new ShutFolders();
  try {
    const folders = done.flatMap(({ file, after }) => (after === FOLDER ? [dirname(file), file] : dirname(file)));
    for (const folder of [...new Set(folders)].sort()) shut.open(folder);
    return await planAll(host, done, evenUnsure, shut);
  } finally {
    shut.shutAgain();
  }
}

async function planAll(
  host: ConversationHost,
  done: Step[],
  evenUnsure: boolean,
  shut: ShutFolders,
): Promise<Reversal> {
  const unsaved = new Set(await host.editor?.unsavedFiles());
  const reversal: Reversal = { transitions: [], spared: [], conflicts: [], staying: new Set() };
  const refuse = (steps: Steps, why: unknown, unsure?: boolean): void => {
    reversal.conflicts.push({ path: steps[0].path, file: steps[0].file, why: describeError(why), unsure });
    for (const step of steps) reversal.staying.add(step);
  };
  async function plan(steps: Steps): Promise<void> {
    const transition = await planFile(host.images, steps, unsaved, shut);
    if (!transition) return;
    if (evenUnsure || !steps.some(({ unsure }) => unsure)) reversal.transitions.push(transition);
    else refuse(steps, 'it is not known who changed it', true);
  }

  const inGit = done.filter(isInGit);
  for (const steps of byFile(inGit)) await plan(steps).catch((error: unknown) => refuse(steps, error));
  const heads = await settleGit(host.images, inGit, reversal);
  const files = done.filter((step) => !isInGit(step) && !step.notKept);
  const committed = await committedSteps(files, heads);
  // Files, index and branch stay in step: what came with git's state stays if that does.
  const callsStaying = new Set([...reversal.staying].map(({ callId }) => callId));
  const gitIsUnsure = reversal.conflicts.every(({ unsure }) => unsure);
  for (const all of byFile(files)) {
    const [first, ...later] = all.slice(all.findLastIndex((step) => committed.has(step)) + 1);
    for (const step of all.slice(0, all.length - later.length - 1)) reversal.staying.add(step);
    if (all.some(({ callId }) => callsStaying.has(callId))) refuse(all, "it goes with git's state", gitIsUnsure);
    else if (!first) refuse(all, 'a commit has changed it since');
    else await plan([first, ...later]).catch((error: unknown) => refuse(all, error));
  }
  await makeRoom(reversal, (transition, why) =>
    refuse(byFile(done.filter(({ file }) => file === transition.file))[0] ?? [transition], why),
  );
  return reversal;
}

type Steps = [Step, ...Step[]];

function byFile(done: Step[]): Steps[] {
  const found = new Map<string, Steps>();
  for (const step of done) found.get(step.file)?.push(step) ?? found.set(step.file, [step]);
  return [...found.values()];
}

/** Changes to a file with nothing between them are one. A write by Holdfast records no modes, since it changes none. */
function joined(steps: Steps): Transition[] {
  const all: Transition[] = [];
  for (const next of steps) {
    const last = all.at(-1);
    if (last?.after !== next.before) all.push(next);
    else {
      const modes = { beforeMode: last.beforeMode ?? next.beforeMode, afterMode: next.afterMode ?? last.afterMode };
      all[all.length - 1] = { ...last, after: next.after, ...modes };
    }
  }
  return all;
}

/** Undefined if there is nothing to do. Throws what is in the way. */
async function planFile(
  images: BeforeImages,
  steps: Steps,
  unsaved: Set<string>,
  shut: ShutFolders,
): Promise<Transition | undefined> {
  const [{ path, file, before: original, newFolder }] = steps;
  const found = await stateAt(file);
  const now = found && { ...found, mode: shut.modes.get(file) ?? found.mode };
  // The user may have removed by hand a file that was created.
  if (!now && original === null) return undefined;
  let wanted: State | undefined = now;
  for (const step of joined(steps).reverse()) wanted = await reversed(images, step, wanted, wanted?.hash === now?.hash);
  if (wanted?.hash === now?.hash && wanted?.mode === now?.mode) return undefined;

  const [before, after] = [now?.hash ?? null, wanted?.hash ?? null];
  if (isContent(after) && after !== before) images.sizeOf(after);
  // A buffer takes text, and could not be given the exact bytes.
  if (unsaved.has(file)) throw new Error('it has unsaved changes');
  const wasLeftWritable = !isReadOnly(steps.at(-1)?.afterMode);
  if (isContent(before) && !isLink(now?.mode) && wasLeftWritable) await checkWritable(file);
  return { path, file, before, after, beforeMode: now?.mode, afterMode: wanted?.mode, newFolder };
}

/** `now`, without what one step did to it. `isOnDisk`: it is what the file holds, and not what a later step left. */
async function reversed(images: BeforeImages, step: Transition, now: State | undefined, isOnDisk: boolean) {
  const holds = (hash: string | null, mode?: number): boolean =>
    now ? (now.hash === hash || now.unread === hash) && isLink(now.mode) === isLink(mode) : hash === null;
  const mode = now && step.beforeMode === step.afterMode ? now.mode : step.beforeMode;
  if (holds(step.before, step.beforeMode)) return now && { ...now, mode };
  if (holds(step.after, step.afterMode)) return step.before === null ? undefined : { hash: step.before, mode };
  if (!now && step.after === FOLDER) return undefined;
  if (!now) throw new Error('it has been deleted since');
  if (roleOf(step) === 'index' && step.after !== null) {
    const current = isOnDisk ? await images.saveFile(step.file) : now.hash;
    const hash = await mergeIndex(images, step, current);
    return hash === null ? undefined : { hash, mode };
  }
  if (step.before === null) throw new Error('it has been edited since it was created');
  if (step.after === null) throw new Error('another file has taken its place');

  const arePlain =
    ![now.mode, step.beforeMode, step.afterMode].some(isLink) && [now.hash, step.before, step.after].every(isContent);
  const size = isOnDisk ? ((await look(step.file))?.size ?? 0) : 0;
  const base = arePlain && size <= MAX_MERGED_BYTES ? await images.find(step.after) : undefined;
  if (!base) throw new Error('it has changed since');
  const current = isOnDisk ? await readFile(step.file) : await images.load(now.hash);
  const merged = await merge(base, current, await images.load(step.before));
  if (!merged) throw new Error('it has changed since, and the two changes cannot be parted');
  const version = versionOf(merged, mode);
  await images.save([version]).catch(logFailure('store a merged file'));
  return version;
}

/** A folder goes only if all in it does, and a file comes back only where nothing stays in its way. */
async function makeRoom(reversal: Reversal, refuse: (transition: Transition, why: string) => void): Promise<void> {
  const going = new Set<string>();
  const dropped = new Set<Transition>();
  const drop = (transition: Transition, why?: string): void => {
    dropped.add(transition);
    if (why) refuse(transition, why);
  };
  const deepestFirst = reversal.transitions.toSorted((a, b) => b.file.length - a.file.length);
  for (const transition of deepestFirst.filter(({ after }) => after !== FOLDER)) {
    const { file, before, after } = transition;
    const names = before === FOLDER ? await readdir(file) : [];
    if (names.every((name) => going.has(join(file, name)))) going.add(file);
    else drop(transition, after === null ? undefined : 'a folder with other files has taken its place');
  }
  const becoming = new Set(reversal.transitions.flatMap(({ file, after }) => (after === FOLDER ? file : [])));
  const kinds = new Map<string, Promise<boolean | undefined>>();
  for (const transition of deepestFirst.filter(({ before }) => before === null)) {
    transition.newFolder = undefined;
    for (const folder of foldersAbove(transition.file).filter((each) => !becoming.has(each))) {
      if (!kinds.has(folder))
        kinds.set(
          folder,
          look(folder).then((stats) => stats?.isDirectory()),
        );
      const isFolder = await kinds.get(folder);
      if (isFolder) continue;
      if (isFolder === false && !going.has(folder)) drop(transition, `${folder} is no longer a folder`);
      transition.newFolder = folder;
      break;
    }
  }
  reversal.transitions = reversal.transitions.filter((transition) => !dropped.has(transition));
}
