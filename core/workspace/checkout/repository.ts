// Our own git repository for one root, in the data folder. The user's repository and git settings play no part in it.

import { existsSync } from 'node:fs';
import { readdir, rm, stat, writeFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { dirname, join, relative, sep } from 'node:path';
import { errorCode, ifMissing } from '../../base/errors';
import { bytesOf, type OutputOptions, PastLimit } from '../exec/output';
import { inheritedEnvironment } from '../exec/start';
import { shortHash } from '../files/contents';
import { contains } from '../files/paths';
import { isPruningDue, makePrivateFolder } from '../files/storeWhole';

const MAX_FILES = 150_000;
const LIMITS = { seconds: 10, megabytes: 24 };
const PLACEHOLDER = '.holdfast-placeholder';
const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';
const ROOTS_KEPT = 12;

/** These can be made again, and would swamp the list of changes where no .gitignore names them. */
const ALWAYS_IGNORED = ['node_modules/', '.venv/', '__pycache__/', '.holdfast-*.tmp'];

/** This file overrules every .gitattributes, so that bytes are stored as they are. */
const ATTRIBUTES = '* -text -filter -ident -working-tree-encoding !eol !diff\n';

const SETTINGS = [`core.excludesFile=${devNull}`, 'core.longpaths=true', 'user.name=Holdfast', 'user.email=holdfast'];

export interface Repository {
  root: string;
  folder: string;
  /** The index file to use in place of the repository's own. */
  index?: string;
  signal?: AbortSignal;
}

export async function openRepository(home: string, root: string): Promise<Repository> {
  const folder = join(home, 'snapshots', shortHash(root));
  const attributes = join(folder, 'info', 'attributes');
  if (!existsSync(attributes)) {
    makePrivateFolder(dirname(attributes));
    await runGit(folder, ['init', '--bare', '--template=', '--quiet', '.'], {});
    const ownFolder = contains(root, home) ? [anchoredPattern(relative(root, home))] : [];
    await writeFile(join(folder, 'info', 'exclude'), [...ALWAYS_IGNORED, ...ownFolder, ''].join('\n'));
    await writeFile(attributes, ATTRIBUTES);
  }
  return { root, folder };
}

function anchoredPattern(path: string): string {
  return `/${path.replaceAll(sep, '/').replace(/[\\*?[ ]/g, '\\$&')}/`;
}

export function git({ root, folder, index, signal }: Repository, args: string[], options: OutputOptions = {}) {
  const env = { GIT_DIR: folder, GIT_WORK_TREE: root, GIT_INDEX_FILE: index };
  return runGit(folder, ['-C', root, ...args], { seconds: 120, signal, ...options, env });
}

/** The fields that git prints under `-z`. */
export function fieldsOf(output: Buffer): string[] {
  return output.toString().split('\0').slice(0, -1);
}

async function runGit(cwd: string, args: string[], options: OutputOptions): Promise<Buffer> {
  const inherited = Object.entries(inheritedEnvironment()).filter(([name]) => !name.startsWith('GIT_'));
  const env = { ...Object.fromEntries(inherited), GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const settings = SETTINGS.flatMap((setting) => ['-c', setting]);
  try {
    return await bytesOf('git', [...settings, ...args], { ...options, cwd, env: { ...env, ...options.env } });
  } catch (error) {
    throw errorCode(error) === 'ENOENT' && existsSync(cwd) ? new Error('git is not installed') : error;
  }
}

/**
 * What Undo needs is copied out after each command, so only the latest snapshot has to stay. The others stay for
 * longer than a command can run, since another conversation may be in the middle of one.
 */
export async function pruneSnapshots(repository: Repository): Promise<void> {
  if (!(await isPruningDue(join(repository.folder, 'pruned')))) return;
  await git(repository, ['prune', '--expire=2.hours.ago']);
  const parent = dirname(repository.folder);
  const folders = await Promise.all(
    (await readdir(parent)).map(async (name) => {
      const folder = join(parent, name);
      return { folder, used: (await stat(folder).catch(ifMissing))?.mtimeMs ?? 0 };
    }),
  );
  for (const { folder } of folders.sort((a, b) => b.used - a.used).slice(ROOTS_KEPT)) {
    await rm(folder, { recursive: true, force: true });
  }
}

// How a root differs from its last snapshot. For an unchanged one, this is a single `git status`.

/** A root that is past a limit. */
export class TooLarge extends Error {}

/** Paths below the root, with forward slashes. A folder's ends in one. */
interface Listing {
  changed: string[];
  gone: string[];
  ignored: string[];
}

export async function listChanges(repository: Repository): Promise<Listing> {
  const entered = new Set<string>();
  for (;;) {
    const listing = await status(repository);
    const nested = listing.changed.filter((path) => path.endsWith('/') && !entered.has(path));
    if (nested.length === 0) return listing;
    // Git stops at another repository's folder unless the index has a file there. The next listing has it as gone.
    const input = nested.map((folder) => `100644 ${EMPTY_BLOB}\t${folder}${PLACEHOLDER}\0`).join('');
    await git(repository, ['update-index', '-z', '--index-info'], { input });
    for (const folder of nested) entered.add(folder);
  }
}

async function status(repository: Repository): Promise<Listing> {
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignored=matching'];
  const output = await git(repository, args, LIMITS).catch((error: unknown) => {
    throw error instanceof PastLimit ? new TooLarge('it has too many files to list in time') : error;
  });
  const listing: Listing = { changed: [], gone: [], ignored: [] };
  for (const line of fieldsOf(output)) {
    const [inFolder, path] = [line[1], line.slice(3)];
    if (inFolder === '!') listing.ignored.push(path);
    else if (inFolder === 'D') listing.gone.push(path);
    else if (inFolder !== ' ') listing.changed.push(path);
  }
  if (listing.changed.length > MAX_FILES) throw new TooLarge('it has more than 150,000 files');
  return listing;
}
