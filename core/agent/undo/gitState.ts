// Git's state is taken back file by file like any other, with these exceptions for what git's files mean.

import { copyFile, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describeError } from '../../base/errors';
import { isContent, isInGit } from '../../session/changes';
import type { Transition } from '../../session/types';
import {
  fieldsOf,
  git,
  headAt,
  headOf,
  packedRef,
  type Repository,
  repositoryAt,
  repositoryIn,
  textIfAny,
} from '../../workspace/checkout/git';
import type { BeforeImages } from '../../workspace/files/beforeImages';
import { slashed } from '../../workspace/files/paths';
import type { Reversal, Step } from './reversal';

const IN_GIT =
  /^(.*[\\/]\.git(?:[\\/](?:modules[\\/].+?|worktrees[\\/][^\\/]+))?)[\\/]((?:objects|refs|logs|info|hooks|lfs|rebase-\w+|sequencer)(?:[\\/].*)?|[^\\/]+)$/;
/** What a reflog says where a commit was made, and not only moved to. */
const MADE =
  /^\w+ (\w+) .*\t(?:(?:commit|cherry-pick|revert|am)\b|.*\((?:pick|reword|squash|fixup|continue)\)|.*Merge made)/gm;

/** A `trace` is put back if nothing has touched it since, and is otherwise left: git adds to these as it goes. */
type Role = 'object' | 'index' | 'ref' | 'trace' | 'state';

function partsOf({ file }: Pick<Transition, 'file'>): { gitFolder: string; name: string } {
  const [, gitFolder = file, name = ''] = IN_GIT.exec(file) ?? [];
  return { gitFolder, name: name.replaceAll('\\', '/') };
}

export function roleOf(transition: Pick<Transition, 'path' | 'file'>): Role | undefined {
  if (!isInGit(transition)) return undefined;
  const { name } = partsOf(transition);
  if (/^(?:lfs\/)?objects(?!\/info\/)/.test(name)) return 'object';
  if (name === 'index') return 'index';
  if (/^(?:logs(?!\/refs\/stash)|objects|info\/refs|(?:FETCH|ORIG)_HEAD|COMMIT_EDITMSG|gc\.)/.test(name))
    return 'trace';
  return name.startsWith('refs/') ? 'ref' : 'state';
}

/** Notes on each transition the commit that is checked out now. A linked worktree's part of `.git` has its own. */
export function withHeads<Each extends Transition>(transitions: Each[]): Each[] {
  const known = new Map<string, string>();
  return transitions.map((each) => {
    const gitFolder = isInGit(each) ? partsOf(each).gitFolder : undefined;
    const key = gitFolder ?? dirname(each.file);
    if (!known.has(key)) known.set(key, gitFolder ? headOf(repositoryIn(gitFolder)) : headAt(each.file));
    return { ...each, head: known.get(key) };
  });
}

/** By a file in a repository: the commit checked out after the Undo, and whether the Undo moves HEAD off that one. */
export interface Heads {
  after(file: string): string;
  leaves(head: string): boolean;
  repositoryOf(file: string): Repository | undefined;
}

/** Called once git's files are planned. They go back together or not at all. */
export async function settleGit(images: BeforeImages, steps: Step[], reversal: Reversal): Promise<Heads> {
  const isHarmless = (each: Pick<Transition, 'path' | 'file'>): boolean =>
    ['trace', 'object'].includes(roleOf(each) ?? '');
  const [inTheWay] = reversal.conflicts
    .filter((each) => !isHarmless(each))
    .sort((a, b) => Number(a.unsure ?? 0) - Number(b.unsure ?? 0));
  const going = new Set(reversal.transitions.flatMap(({ file, after }) => (after === null ? file : [])));
  // A later commit may use any object, so one goes only with its whole repository.
  const isSpared = (each: Transition): boolean =>
    roleOf(each) === 'object' && each.after === null && !going.has(join(partsOf(each).gitFolder, 'HEAD'));
  reversal.spared = reversal.transitions.filter(isSpared);
  reversal.transitions = reversal.transitions.filter((each) => !isSpared(each));

  const why = inTheWay
    ? `${partsOf(inTheWay).name}: ${inTheWay.why}`
    : await obstacleIn(images, steps, reversal.transitions).catch(describeError);
  const [{ file = '' } = {}] = steps;
  reversal.conflicts = why ? [{ path: "git's state", file, why, unsure: inTheWay?.unsure }] : [];
  reversal.staying = new Set(why ? steps : []);
  if (why) Object.assign(reversal, { transitions: [], spared: [] });
  return headsAfter(images, why ? [] : steps, reversal.transitions);
}

export function headsAfter(images: BeforeImages, steps: Step[], transitions: Transition[]): Heads {
  const planned = new Map(transitions.map(({ file, after }) => [file, after]));
  const read = (file: string): string | undefined => {
    const after = planned.get(file);
    return after === undefined ? textIfAny(file) : isContent(after) ? textIfAny(images.fileOf(after)) : undefined;
  };
  const known = new Map<string, { repository?: Repository; head: string }>();
  const find = (file: string): { repository?: Repository; head: string } => {
    const folder = dirname(file);
    const repository = known.has(folder) ? undefined : repositoryAt(folder);
    const found = known.get(folder) ?? { repository, head: headOf(repository, read) };
    known.set(folder, found);
    return found;
  };
  const left = new Set(steps.map(({ head }) => head));
  return {
    after: (file) => find(file).head,
    repositoryOf: (file) => find(file).repository,
    leaves: (head) => left.has(head),
  };
}

async function obstacleIn(images: BeforeImages, steps: Step[], transitions: Transition[]): Promise<string | undefined> {
  const packed = steps.find((step) => {
    const { gitFolder, name } = partsOf(step);
    const isGone = roleOf(step) === 'ref' && isContent(step.after) && textIfAny(step.file) === undefined;
    return (
      isGone && packedRef(gitFolder, name) !== undefined && steps.findLast(({ file }) => file === step.file) === step
    );
  });
  if (packed && !steps.some((step) => partsOf(step).name === 'packed-refs')) return 'git has packed its refs since';

  const moving = new Set(transitions.map(({ file }) => file));
  for (const log of transitions.filter((each) => partsOf(each).name === 'logs/HEAD' || roleOf(each) === 'index')) {
    const { gitFolder } = partsOf(log);
    const last = steps.findLast((step) => partsOf(step).gitFolder === gitFolder);
    if (last?.head !== undefined && last.head !== headOf(repositoryIn(gitFolder))) return 'HEAD has moved since';
  }
  // An Undo makes no commit, even where it has brought an expired reflog back.
  for (const log of steps.filter((step) => step.id !== undefined && partsOf(step).name === 'logs/HEAD')) {
    const textOf = (side: string | null): string => (isContent(side) && textIfAny(images.fileOf(side))) || '';
    const [before, after] = [textOf(log.before), textOf(log.after)];
    const made = [...(after.startsWith(before) ? after.slice(before.length) : '').matchAll(MADE)];
    const { gitFolder, common } = repositoryIn(partsOf(log).gitFolder);
    if (made.length === 0 || headOf(repositoryIn(gitFolder)) === '') continue;
    const args = ['for-each-ref', '--format=%(refname)%00', ...made.map(([, id]) => `--contains=${id}`)];
    // A commit that git has dropped is in no ref.
    const refs = await git(args, { env: { GIT_DIR: gitFolder } }).then(fieldsOf, () => []);
    const holder = refs
      .map((ref) => ref.trim())
      .find(
        (ref) =>
          ref.startsWith('refs/remotes/') ||
          (!moving.has(join(common, ref)) && !moving.has(join(common, 'packed-refs'))),
      );
    if (holder?.startsWith('refs/remotes/'))
      return `a commit has been pushed to ${holder.slice('refs/remotes/'.length)}`;
    if (holder) return `${holder} builds on one of its commits`;
  }
  return undefined;
}

/** The steps whose file a commit has changed since, other than one that is taken back too. */
export async function committedSteps(steps: Step[], heads: Heads): Promise<Set<Step>> {
  const changedBetween = new Map<string, Promise<Set<string>>>();
  const committed = new Set<Step>();
  for (const step of steps) {
    const [{ head, file }, repository, now] = [step, heads.repositoryOf(step.file), heads.after(step.file)];
    if (head === undefined || !repository || now === '' || head === now || heads.leaves(head)) continue;
    const args = head
      ? ['diff-tree', '-r', '-z', '--name-only', head, now]
      : ['ls-tree', '-r', '-z', '--name-only', now];
    // Without git, or without that commit, nothing shows that the file was committed. A Redo can mend a wrong guess.
    const list = (): Promise<string[]> =>
      git(args, { env: { GIT_DIR: repository.gitFolder } }).then(fieldsOf, () => []);
    const key = `${repository.gitFolder} ${head}`;
    if (!changedBetween.has(key))
      changedBetween.set(
        key,
        list().then((paths) => new Set(paths)),
      );
    if ((await changedBetween.get(key))?.has(slashed(repository.top, file))) committed.add(step);
  }
  return committed;
}

/** By path, what an index has staged. Its other bytes change with every `git status`. */
async function stagedIn(images: BeforeImages, index: Pick<Transition, 'file'>, hash: string | null) {
  const staged = new Map<string, string>();
  if (hash === null) return staged;
  const env = { GIT_DIR: partsOf(index).gitFolder, GIT_INDEX_FILE: images.fileOf(hash) };
  images.sizeOf(hash);
  for (const line of fieldsOf(await git(['ls-files', '--stage', '-z'], { env }))) {
    const path = line.slice(line.indexOf('\t') + 1);
    staged.set(path, `${staged.get(path) ?? ''}${line}\0`);
  }
  return staged;
}

function pathsDiffering(a: Map<string, string>, b: Map<string, string>): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path));
}

export async function isOnlyRefreshed(images: BeforeImages, index: Transition): Promise<boolean> {
  if (roleOf(index) !== 'index' || !isContent(index.before) || !isContent(index.after)) return false;
  const sides = Promise.all([stagedIn(images, index, index.before), stagedIn(images, index, index.after)]);
  // An index that git cannot read has changed in earnest.
  return sides.then(
    ([before, after]) => pathsDiffering(before, after).length === 0,
    () => false,
  );
}

/** The index `current`, without what one step staged. Gives its hash. */
export async function mergeIndex(images: BeforeImages, step: Transition, current: string): Promise<string | null> {
  const read = (hash: string | null): ReturnType<typeof stagedIn> => stagedIn(images, step, hash);
  const [before, after, now] = await Promise.all([read(step.before), read(step.after), read(current)]);
  if (pathsDiffering(after, now).length === 0) return step.before;
  const paths = pathsDiffering(before, after).filter((path) => now.get(path) !== before.get(path));
  const restaged = paths.find((path) => now.get(path) !== after.get(path));
  if (restaged || step.before === null) throw new Error(`${restaged ?? 'something'} has been staged since`);

  const folder = await mkdtemp(join(tmpdir(), 'holdfast-index-'));
  try {
    const env = { GIT_DIR: partsOf(step).gitFolder, GIT_INDEX_FILE: join(folder, 'index') };
    await copyFile(images.fileOf(current), env.GIT_INDEX_FILE);
    // Mode 0 removes all of a path's entries. It wants an id, of the length that the repository uses.
    const removal = (path: string): string =>
      now.get(path)?.replace(/^\d+ (\w+) \d\t.*/s, (_, id) => `0 ${id}\t${path}\0`) ?? '';
    const input = paths.map((path) => removal(path) + (before.get(path) ?? '')).join('');
    await git(['update-index', '-z', '--index-info'], { env, input });
    return await images.saveFile(env.GIT_INDEX_FILE);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
