// Working out what taking changes back would make of each file. Nothing is touched here.

import { describeError } from '../../base/errors';
import type { Transition } from '../../session/types';
import { merge } from '../../workspace/edits/merge';
import type { BeforeImages } from '../../workspace/files/beforeImages';
import { checkRoom, isLink, isReadOnly, type Version, versionAt, versionOf } from '../../workspace/files/versions';
import { checkWritable } from '../../workspace/files/writer';
import type { ConversationHost } from '../../workspace/host';

export interface Reversal {
  /** What to do to each file that would change. */
  transitions: Transition[];
  /** Both sides of each, by which it can be done and be taken back in turn. */
  images: Version[];
  /** Why it cannot be done, one line for each file. */
  conflicts: string[];
}

/** `done` is in the order that it happened. What else has changed in those files since then stays. */
export async function planReversal(host: ConversationHost, done: Transition[]): Promise<Reversal> {
  const reversal: Reversal = { transitions: [], images: [], conflicts: [] };
  const refuse = (path: string) => (error: unknown) =>
    void reversal.conflicts.push(`${path}: ${describeError(error)}.`);
  for (const steps of stepsByFile(done)) await planFile(host, steps, reversal).catch(refuse(steps[0].path));

  const going = new Set(reversal.transitions.flatMap(({ file, after }) => (after === null ? file : [])));
  for (const transition of reversal.transitions.filter(({ before }) => before === null)) {
    transition.newFolder = await checkRoom(transition.file, going).catch(refuse(transition.path));
  }
  return reversal;
}

type Steps = [Transition, ...Transition[]];

/** Changes to a file with nothing between them are one step. */
function stepsByFile(done: Transition[]): Steps[] {
  const byFile = new Map<string, Steps>();
  for (const next of done) {
    const steps = byFile.get(next.file);
    const last = steps?.at(-1);
    if (!steps) byFile.set(next.file, [next]);
    else if (last?.after === next.before) steps[steps.length - 1] = joined(last, next);
    else steps.push(next);
  }
  return [...byFile.values()];
}

/** A write by Holdfast records no modes, since it changes none. */
function joined(first: Transition, second: Transition): Transition {
  const beforeMode = first.beforeMode ?? second.beforeMode;
  return { ...first, after: second.after, beforeMode, afterMode: second.afterMode ?? first.afterMode };
}

async function planFile(host: ConversationHost, steps: Steps, { transitions, images }: Reversal): Promise<void> {
  const [{ path, file, before: original, newFolder }] = steps;
  const now = await versionAt(file);
  // The user may have removed by hand a file that was created.
  if (!now && original === null) return;
  let wanted = now;
  for (const step of steps.toReversed()) wanted = await reversed(host.images, step, wanted);
  if (wanted?.hash === now?.hash && wanted?.mode === now?.mode) return;

  // A buffer takes text, and could not be given the exact bytes.
  if (typeof (await host.editor?.unsavedText(file)) === 'string') throw new Error('it has unsaved changes');
  if (now && !isLink(now.mode) && !isReadOnly(steps.at(-1)?.afterMode)) await checkWritable(file);
  const [before, after] = [now?.hash ?? null, wanted?.hash ?? null];
  transitions.push({ path, file, before, after, beforeMode: now?.mode, afterMode: wanted?.mode, newFolder });
  images.push(...[now, wanted].filter((version) => version !== undefined));
}

/** `now`, without what one step did to it. */
async function reversed(
  images: BeforeImages,
  step: Transition,
  now: Version | undefined,
): Promise<Version | undefined> {
  const holds = (hash: string | null, mode?: number): boolean =>
    (now?.hash ?? null) === hash && (!now || isLink(now.mode) === isLink(mode));
  const mode = now && step.beforeMode === step.afterMode ? now.mode : step.beforeMode;
  if (holds(step.before, step.beforeMode)) return now && { ...now, mode };
  if (holds(step.after, step.afterMode)) {
    return step.before === null ? undefined : versionOf(await images.load(step.before), mode);
  }
  if (!now) throw new Error('it has been deleted since');
  if (step.before === null) throw new Error('it has been edited since it was created');
  if (step.after === null) throw new Error('another file has taken its place');

  const involvesLink = [now.mode, step.beforeMode, step.afterMode].some(isLink);
  const base = involvesLink ? undefined : await images.find(step.after);
  if (!base) throw new Error('it has changed since');
  const merged = await merge(base, now.bytes, await images.load(step.before));
  if (!merged) throw new Error('it has changed since, and the two changes cannot be parted');
  return versionOf(merged, mode);
}
