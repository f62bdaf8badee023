// How a root differs from its last snapshot. For an unchanged one, this is a single `git status`.
import { PastLimit } from '../exec/output';
import { fieldsOf, git, type Repository } from './repository';

const MAX_FILES = 150_000;
const LIMITS = { seconds: 10, megabytes: 24 };
const PLACEHOLDER = '.holdfast-placeholder';
const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';

/** A root that is past a limit. */
export class TooLarge extends Error {}

/** Paths below the root, with forward slashes. A folder's ends in one. */
export interface Listing {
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
