// What a sandboxed command may change and what it may not see, worked out from the files as they are now.
import {
  type Dirent,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { errorCode } from '../../base/errors';
import type { Sandboxing } from '../../session/types';
import { ignoreRules } from '../files/ignoreRules';
import { gitConfiguration, isProtectedName, protectedPlaces } from '../files/locate';
import { contains, outermost, realPlaces, type Workspace } from '../files/paths';
import { credentialPlaces, isSecretName } from '../files/secrets';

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
  hiddenFolders: string[];
  hiddenFiles: string[];
}

export async function confine(
  workspace: Workspace,
  sandboxing: Sandboxing,
  scratch: string,
  signal: AbortSignal,
): Promise<Confinement> {
  const roots = await realPlaces(workspace.roots);
  const found = await Promise.all(roots.map((root) => survey(root, signal)));
  const isInRoots = (place: string): boolean => roots.some((root) => contains(root, place));
  const guarded = [...found.flatMap((one) => one.guarded), ...roots.flatMap(protectedPlaces)];
  // Git has to write its index and objects, so of its folder only the configuration is protected.
  const gitFolders = (await realPlaces(roots.map((root) => join(root, '.git')))).filter(isFolder);
  const readOnly = outermost((await realPlaces(guarded)).filter((one) => isInRoots(one) && !gitFolders.includes(one)));
  const secrets = [...found.flatMap((one) => one.hidden), ...credentialPlaces(workspace.home), ...listeningSockets()];
  const hidden = (await realPlaces(secrets)).filter((place) => !roots.some((root) => contains(place, root)));
  if (readOnly.length + hidden.length > MAX_GUARDED) {
    throw new Error('there are more than 1,000 paths to hide or protect. List folders in .holdfastignore, not files');
  }
  return {
    roots,
    writable: sandboxing === 'workspace',
    scratch,
    readOnly,
    hiddenFolders: outermost(hidden).filter(isFolder),
    hiddenFiles: outermost(hidden).filter((place) => !isFolder(place)),
  };
}

/** Finds the secret, ignored and protected places below a root. */
async function survey(root: string, signal: AbortSignal): Promise<{ hidden: string[]; guarded: string[] }> {
  const isIgnored = await ignoreRules(root);
  const hidden: string[] = [];
  const guarded: string[] = [];
  const folders = [''];
  let entries = 0;
  for (const [count, folder] of folders.entries()) {
    // The synchronous calls are several times as fast, and the pauses let Stop through.
    if (count % 500 === 499) await breathe(undefined, { signal });
    for (const entry of entriesOf(join(root, folder))) {
      const { name } = entry;
      const path = `${folder}${name}${entry.isDirectory() ? '/' : ''}`;
      if (isIgnored(path) || (isSecretName(name) && !entry.isDirectory())) hidden.push(join(root, path));
      else if (name === '.git' && entry.isDirectory()) guarded.push(...gitConfiguration(join(root, path)));
      else {
        if (isProtectedName(name)) guarded.push(join(root, path));
        if (entry.isDirectory() && !isInstalled(root, path, name)) folders.push(path);
      }
      if (++entries > MAX_ENTRIES) throw new Error(`${root} has more than 500,000 files to check for secrets`);
    }
  }
  return { hidden, guarded };
}

function isInstalled(root: string, path: string, name: string): boolean {
  return DEPENDENCIES.includes(name) || existsSync(join(root, path, 'pyvenv.cfg'));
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

// A sandbox can only protect what exists, and cannot keep a link from being replaced. This catches both afterwards.

/** The protected places at the top of the roots. For a link, where it leads. */
type Census = Map<string, string | undefined>;

/** Call it before a command. The function that it gives renames what has appeared since, and names it. */
export function watchProtectedPaths(roots: string[]): () => string[] {
  const known = census(roots);
  return () => {
    const newProtected = [...census(roots)].filter(([place, link]) => !known.has(place) || known.get(place) !== link);
    const setAside: string[] = [];
    for (const [place] of newProtected) {
      // Once a new `.git` has been renamed, its parts are gone too.
      if (!isThere(place)) continue;
      renameAside(place);
      setAside.push(place);
    }
    for (const [place, link] of known) if (link !== undefined && !isThere(place)) symlinkSync(link, place);
    return setAside;
  };
}

function census(roots: string[]): Census {
  const places = roots
    .filter((root) => existsSync(root))
    .flatMap((root) => [
      ...readdirSync(root)
        .filter(isProtectedName)
        .map((name) => join(root, name)),
      ...(existsSync(join(root, '.git', 'HEAD')) ? gitConfiguration(join(root, '.git')).filter(isThere) : []),
    ]);
  return new Map(places.map((place) => [place, lstatSync(place).isSymbolicLink() ? readlinkSync(place) : undefined]));
}

/** Nothing is deleted, since it may be the user who has just made the file. */
function renameAside(place: string): void {
  let aside = `${place}.blocked`;
  for (let number = 2; isThere(aside); number++) aside = `${place}.blocked-${number}`;
  renameSync(place, aside);
}

function isThere(place: string): boolean {
  return lstatSync(place, { throwIfNoEntry: false }) !== undefined;
}
