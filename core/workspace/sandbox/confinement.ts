// What a sandboxed command may change and what it may not see, worked out from the files as they are now.

import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { ifInReach } from '../../base/errors';
import { codeCacheFolder } from '../../base/places';
import type { Sandboxing } from '../../session/types';
import { repositoryAt } from '../checkout/git';
import { absolutePath, contains, outermost, realPlaces, type Workspace } from '../files/paths';
import { gitConfiguration, protectedPlaces } from '../files/protectedPaths';
import { makePrivateFolder } from '../files/storeWhole';
import { foldersAbove } from '../files/versions';
import { credentialPlaces, partSecrets } from '../secrets/files';
import { type Hiding, hide } from './hiding';
import type { Sandbox } from './sandbox';
import { survey } from './survey';

const MAX_GUARDED = 1_000;
const TABLE = '/proc/net/unix';

export interface SandboxTerms {
  sandboxing: Sandboxing;
  /** The places that Undo does not cover, which stay as they are. */
  uncovered: string[];
  writablePaths: string[];
  visiblePaths: string[];
}

/** Every path is real and exists. */
export interface Confinement extends Hiding {
  sandboxing: Sandboxing;
  roots: string[];
  /** The roots and their repositories, which must be in sight wherever they lie. */
  needed: string[];
  /** Besides the scratch folder. */
  writable: string[];
  scratch: string;
  /** Places within those that stay as they are. */
  readOnly: string[];
}

export async function confine(
  workspace: Workspace,
  sandbox: Sandbox,
  { sandboxing, uncovered, writablePaths, visiblePaths }: SandboxTerms,
  signal: AbortSignal,
): Promise<Confinement> {
  const roots = await realPlaces(workspace.roots);
  const named = (paths: string[]): Promise<string[]> =>
    realPlaces(paths.flatMap((path) => (path.trim() ? absolutePath(roots, path.trim()) : [])));
  const found = await Promise.all(roots.map((root) => survey(root, sandbox.listings, signal)));
  const repositories = roots.flatMap((root) => repositoryAt(root) ?? []);
  // Git has to write its index and objects, so of its folders only the configuration is protected.
  const gitFolders = (await realPlaces(repositories.flatMap(({ gitFolder, common }) => [gitFolder, common]))).filter(
    (folder) => roots.some((root) => contains(root, folder)) || existsSync(`${folder}/HEAD`),
  );
  const writable = outermost([...roots, ...gitFolders, ...(await named(writablePaths))]);
  const isWritable = (place: string): boolean => writable.some((top) => contains(top, place));
  // Only a place that exists can be guarded, and the first cache is made when Holdfast ends.
  const aboveCache = (await realPlaces(foldersAbove(codeCacheFolder()))).at(-1);
  if (aboveCache && isWritable(aboveCache)) ifInReach(() => makePrivateFolder(codeCacheFolder()));
  const guarded = [
    ...found.flatMap((one) => one.guarded),
    ...roots.flatMap(protectedPlaces),
    ...gitFolders.flatMap(gitConfiguration),
    codeCacheFolder(),
  ];
  const readOnly = outermost((await realPlaces(guarded)).filter((one) => isWritable(one) && !gitFolders.includes(one)));
  // A link is mounted as its target, and so cannot be held in place.
  const kept = uncovered.filter(
    (place) => isWritable(place) && lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink() === false,
  );

  const besideRoots = async (places: string[]): Promise<string[]> =>
    (await realPlaces(places)).filter((place) => !roots.some((root) => contains(place, root)));
  const ignored = await besideRoots(found.flatMap((one) => one.ignored));
  const secret = await besideRoots([
    ...found.flatMap((one) => one.secret),
    ...credentialPlaces(workspace.home),
    ...listeningSockets(),
  ]);
  if (readOnly.length + ignored.length + secret.length > MAX_GUARDED)
    throw new Error('there are more than 1,000 paths to hide or protect. List folders in .holdfastignore, not files');
  const visible = await named(visiblePaths);
  const isShown = (place: string): boolean => visible.some((each) => contains(each, place));
  for (const file of secret.filter((place) => isWritable(place) || isShown(place)))
    for (const value of partSecrets(file).values) sandbox.secrets.add(value);
  const toHide = { ignored, secret: secret.filter((place) => !isShown(place)) };
  return {
    ...(await hide(toHide, roots, sandbox.ownFolder, signal)),
    sandboxing,
    roots,
    needed: outermost([...roots, ...gitFolders, ...repositories.map(({ top }) => top)]),
    writable: sandboxing === 'workspace' ? writable : [],
    scratch: sandbox.tempFolder.path(),
    readOnly: [...new Set([...readOnly, ...kept])],
  };
}

/** A socket with a path can be reached without a network, and through a read-only mount. Docker's leads anywhere. */
function listeningSockets(): string[] {
  if (!existsSync(TABLE)) return [];
  const paths = [...readFileSync(TABLE, 'utf8').matchAll(/^\S+(?: +\w+){6} (\/.*)$/gm)].map(([, path = '']) => path);
  return [...new Set(paths)].filter((path) => existsSync(path) && statSync(path).isSocket());
}
