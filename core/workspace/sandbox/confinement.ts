// What a sandboxed command may change and what it may not see, worked out from the files as they are now.

import { type Dirent, existsSync, lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { errorCode } from '../../base/errors';
import type { Sandboxing } from '../../session/types';
import { ignoreRules } from '../files/ignoreRules';
import { contains, outermost, realPlaces, type Workspace } from '../files/paths';
import { gitConfiguration, isProtectedName, protectedPlaces } from '../files/protectedPaths';
import { credentialPlaces, isSecretName } from '../files/secrets';
import { stampOf } from '../files/versions';
import { ignoreAllIn, isPlaceholder, placeholderIn } from './placeholder';

const MAX_ENTRIES = 500_000;
const MAX_GUARDED = 1_000;
/** They are huge, and hold other people's files rather than the user's secrets. */
const DEPENDENCIES = ['node_modules', '.venv', 'venv', '__pycache__'];
const TABLE = '/proc/net/unix';

/** Every path is real and exists. */
export interface Confinement {
  roots: string[];
  /** Whether the roots may be changed. The scratch folder always may. */
  writable: boolean;
  scratch: string;
  /** Places in the roots that stay as they are. */
  readOnly: string[];
  /** Those of them that are only there to be protected, each with a .gitignore that lists everything. */
  placeholders: { place: string; ignoreFile: string }[];
  hiddenFolders: string[];
  hiddenFiles: string[];
}

export async function confine(
  workspace: Workspace,
  sandbox: { tempFolder: { path(): string }; listings: Listings },
  { sandboxing, uncovered }: { sandboxing: Sandboxing; uncovered: string[] },
  signal: AbortSignal,
): Promise<Confinement> {
  const roots = await realPlaces(workspace.roots);
  const found = await Promise.all(roots.map((root) => survey(root, sandbox.listings, signal)));
  const isInRoots = (place: string): boolean => roots.some((root) => contains(root, place));
  const guarded = [...found.flatMap((one) => one.guarded), ...roots.flatMap(protectedPlaces)];
  // Git has to write its index and objects, so of its folder only the configuration is protected.
  const gitFolders = (await realPlaces(roots.map((root) => join(root, '.git')))).filter(isFolder);
  const readOnly = outermost((await realPlaces(guarded)).filter((one) => isInRoots(one) && !gitFolders.includes(one)));
  const secrets = [...found.flatMap((one) => one.hidden), ...credentialPlaces(workspace.home), ...listeningSockets()];
  const hidden = (await realPlaces(secrets)).filter((place) => !roots.some((root) => contains(place, root)));
  // A link is mounted as its target, and so cannot be held in place.
  const kept = uncovered.filter(
    (place) => isInRoots(place) && lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink() === false,
  );
  if (readOnly.length + hidden.length > MAX_GUARDED) {
    throw new Error('there are more than 1,000 paths to hide or protect. List folders in .holdfastignore, not files');
  }
  return {
    roots,
    writable: sandboxing === 'workspace',
    scratch: sandbox.tempFolder.path(),
    readOnly: [...new Set([...readOnly, ...kept, ...(process.platform === 'darwin' ? roots.map(placeholderIn) : [])])],
    placeholders: readOnly
      .filter((place) => isPlaceholder(place))
      .map((place) => ({ place, ignoreFile: ignoreAllIn(workspace.home) })),
    hiddenFolders: outermost(hidden).filter(isFolder),
    hiddenFiles: outermost(hidden).filter((place) => !isFolder(place)),
  };
}

/** By folder, what it held at the last survey. One that has not changed since is not listed again. */
export type Listings = Map<string, { stamp?: string; all: Dirent[]; notable: Dirent[] }>;

/** Finds the secret, ignored and protected places below a root. */
async function survey(
  root: string,
  listings: Listings,
  signal: AbortSignal,
): Promise<{ hidden: string[]; guarded: string[] }> {
  const isIgnored = await ignoreRules(root);
  const hasRules = existsSync(join(root, '.holdfastignore'));
  const hidden: string[] = [];
  const guarded: string[] = [];
  const folders = [''];
  let entries = 0;
  for (const [count, folder] of folders.entries()) {
    // The synchronous calls are several times as fast, and the pauses let Stop through.
    if (count % 500 === 499) await breathe(undefined, { signal });
    const { all, notable } = listingOf(`${root}/${folder}`, listings);
    const isEnvironment = folder !== '' && notable.some(({ name }) => name === 'pyvenv.cfg');
    for (const entry of hasRules ? all : notable) {
      const { name } = entry;
      const path = `${folder}${name}${entry.isDirectory() ? '/' : ''}`;
      if (isIgnored(path) || (isSecretName(name) && !entry.isDirectory())) hidden.push(join(root, path));
      else if (name === '.git' && entry.isDirectory()) guarded.push(...gitConfiguration(join(root, path)));
      else {
        if (isProtectedName(name)) guarded.push(join(root, path));
        if (entry.isDirectory() && !isEnvironment && !DEPENDENCIES.includes(name)) folders.push(path);
      }
    }
    entries += all.length;
    if (entries > MAX_ENTRIES) throw new Error(`${root} has more than 500,000 files to check for secrets`);
  }
  return { hidden, guarded };
}

function listingOf(folder: string, listings: Listings): NonNullable<ReturnType<Listings['get']>> {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  const [stamp, known] = [stats && stampOf(stats), listings.get(folder)];
  if (stamp && known?.stamp === stamp) return known;
  const all = entriesOf(folder);
  const isNotable = ({ name }: Dirent): boolean => isSecretName(name) || isProtectedName(name) || name === 'pyvenv.cfg';
  const listing = { stamp, all, notable: all.filter((entry) => entry.isDirectory() || isNotable(entry)) };
  listings.set(folder, listing);
  return listing;
}

/** A folder that cannot be listed here cannot be listed in the sandbox either. */
function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (errorCode(error) !== 'EACCES' && errorCode(error) !== 'ENOENT') throw error;
    return [];
  }
}

function isFolder(place: string): boolean {
  return statSync(place).isDirectory();
}

/** A socket with a path can be reached without a network, and through a read-only mount. Docker's leads anywhere. */
function listeningSockets(): string[] {
  if (!existsSync(TABLE)) return [];
  const paths = [...readFileSync(TABLE, 'utf8').matchAll(/^\S+(?: +\w+){6} (\/.*)$/gm)].map(([, path = '']) => path);
  return [...new Set(paths)].filter((path) => existsSync(path) && statSync(path).isSocket());
}
