// How secret and ignored places are hidden without breaking git, or the programs that read their settings there.

import {
  chmodSync,
  existsSync,
  lutimesSync,
  mkdirSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { logFailure } from '../../base/errors';
import { git, type Repository, repositoryAt, textIfAny } from '../checkout/git';
import { hashOf } from '../files/contents';
import { contains, outermost, slashed } from '../files/paths';
import { partSecrets } from '../secrets/files';
import type { TempFolder } from './tempFolder';

const INDEX_ENTRY = /(\d+) \w+ \d\t([^\0]*)\0.*\n +mtime: (\d+):(\d+)\n.*\n.*\n +size: (\d+)/g;

export interface Hiding {
  /** `standIn` is shown in its place, where the system can do that. Without one, nothing is. */
  hidden: { place: string; isFolder: boolean; standIn?: string }[];
  /** Files that are no secret, but are better shown in another form. */
  replaced: { place: string; standIn: string }[];
  gitSettings: Record<string, string>;
}

/** As git's index knows it. */
interface Tracked {
  file: string;
  mode: string;
  seconds: number;
  size: number;
}

/** A tracked secret file stays in sight: git and the project's tests need it, and its history could be read anyway. */
export async function hide(
  { secret, ignored }: Record<'secret' | 'ignored', string[]>,
  roots: string[],
  ownFolder: TempFolder,
  signal: AbortSignal,
): Promise<Hiding> {
  const hiding: Hiding = { hidden: [], replaced: [], gitSettings: {} };
  const fileHolding = (text: string): string => {
    const file = join(ownFolder.path(), hashOf(text));
    if (!existsSync(file)) writeFileSync(file, text);
    return file;
  };
  const attributes: string[] = [];
  for (const { repository, places } of byRepository(outermost([...secret, ...ignored]), roots)) {
    const tracked = repository ? await trackedIn(repository, places, signal) : [];
    const untracked: string[] = [];
    for (const place of places) {
      const [isFolder, isIgnored] = [statSync(place).isDirectory(), ignored.includes(place)];
      const own = tracked.filter(({ file }) => file === place || file.startsWith(`${place}/`));
      const pattern =
        repository &&
        `/${slashed(repository.top, place)
          .replace(/[\\*?[]/g, '\\$&')
          .replace(/\s/g, '?')}`;
      if (pattern && isIgnored) attributes.push(`${pattern}${isFolder ? '/**' : ''} -diff\n`);
      if (own.length === 0) {
        const { harmless } = isFolder || isIgnored ? {} : partSecrets(place);
        hiding.hidden.push({ place, isFolder, standIn: harmless === undefined ? undefined : fileHolding(harmless) });
        if (pattern) untracked.push(`${pattern}\n`);
      } else if (isIgnored || isFolder) {
        hiding.hidden.push({ place, isFolder, standIn: lookalike(place, own, ownFolder) });
        Object.assign(hiding.gitSettings, { 'core.checkStat': 'minimal', 'core.trustctime': 'false' });
      }
    }
    // So that `git add -A` and `git stash -u` pass over them.
    const exclude = repository && join(repository.common, 'info', 'exclude');
    if (exclude && untracked.length > 0 && existsSync(exclude))
      hiding.replaced.push({ place: exclude, standIn: fileHolding(`${textIfAny(exclude)}\n${untracked.join('')}`) });
  }
  if (attributes.length > 0) hiding.gitSettings['core.attributesFile'] = fileHolding(attributes.join(''));
  return hiding;
}

function byRepository(places: string[], roots: string[]): { repository?: Repository; places: string[] }[] {
  const groups = new Map<string | undefined, { repository?: Repository; places: string[] }>();
  for (const place of places) {
    const repository = roots.some((root) => contains(root, place)) ? repositoryAt(dirname(place)) : undefined;
    groups.set(repository?.top, { repository, places: [...(groups.get(repository?.top)?.places ?? []), place] });
  }
  return [...groups.values()];
}

/** If git cannot tell, none counts as tracked, and so all are hidden. */
async function trackedIn({ top, gitFolder }: Repository, places: string[], signal: AbortSignal): Promise<Tracked[]> {
  const args = ['--literal-pathspecs', 'ls-files', '-z', '--stage', '--debug', '--', ...places];
  const listed = await git(args, { cwd: top, env: { GIT_DIR: gitFolder, GIT_WORK_TREE: top }, signal }).catch(
    logFailure('list the tracked files'),
  );
  return Array.from(
    String(listed ?? '').matchAll(INDEX_ENTRY),
    ([, mode = '', path = '', seconds, nanoseconds, size]) => ({
      file: join(top, path),
      mode,
      seconds: Number(seconds) + Number(nanoseconds) / 1e9,
      size: Number(size),
    }),
  );
}

/** Files that nobody can read, with the sizes and times that git expects, so that it takes them for unchanged. */
function lookalike(place: string, tracked: Tracked[], ownFolder: TempFolder): string {
  const standIn = join(ownFolder.path(), hashOf(JSON.stringify([place, tracked])));
  if (existsSync(standIn)) return standIn;
  for (const { file, mode, seconds, size } of tracked) {
    const copy = join(standIn, relative(place, file));
    mkdirSync(dirname(copy), { recursive: true });
    if (mode === '160000') mkdirSync(copy);
    else if (mode === '120000') symlinkSync('?'.repeat(size || 1), copy);
    else if (!existsSync(copy)) {
      writeFileSync(copy, '');
      truncateSync(copy, size);
      chmodSync(copy, mode === '100755' ? 0o100 : 0);
    }
    lutimesSync(copy, seconds, seconds);
  }
  return standIn;
}
