// Which rules apply where a path leads: ignored, secret, protected or outside the workspace.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { credentialPlaces, isSecretFile, ownSkillsFolder } from '../secrets/files';
import { ignoreRules } from './ignoreRules';
import { absolutePath, contains, realPlaces, resolveLinks, shownPath, slashed, type Workspace } from './paths';
import { isProtectedPath, protectedPlaces } from './protectedPaths';

export interface Target {
  /** Absolute, with links resolved. */
  file: string;
  /** As shown to the user and the model. */
  path: string;
  /** Why a write here always needs its own approval. */
  caution?: string;
  /** Reading it needs its own approval. */
  secret: boolean;
  ignored: boolean;
}

/** Where a path leads and which rules apply there. Both the path as given and its real place are judged. */
export async function locate(workspace: Workspace, path: string): Promise<Target> {
  if (path.includes('\0')) throw new Error('the path holds a NUL character');
  const roots = await Promise.all(workspace.roots.map(resolveLinks));
  const given = asCommandsSeeIt(workspace, roots, absolutePath(roots, path));
  const file = await resolveLinks(given);
  const inside = roots.flatMap((root) =>
    [...new Set([given, file])].flatMap((place) =>
      contains(root, place) ? [{ root, name: slashed(root, place) }] : [],
    ),
  );
  const ignored = inside.some(({ root, name }) => ignoreRules(root)(name));

  let caution: string | undefined;
  if (!roots.some((root) => contains(root, file))) caution = `${file} is outside the workspace.`;
  else if (inside.some(({ name }) => isProtectedPath(name)) || (await isConfiguration(workspace.home, roots, file))) {
    caution = `${shownPath(roots, file)} configures the editor, the shell, git or an agent.`;
  }
  const secret = [given, file].some(await secretsOf(workspace.home, roots));
  return { file, path: shownPath(roots, file), caution, secret, ignored };
}

/** What a sandboxed command has left in /tmp is really in the conversation's temporary folder. */
function asCommandsSeeIt({ sandbox }: Workspace, roots: string[], file: string): string {
  const folder = sandbox?.tempFolder.made;
  const real = folder && file.startsWith('/tmp/') && join(folder, file.slice('/tmp/'.length));
  return real && existsSync(real) && !roots.some((root) => contains(root, file) || contains(file, root)) ? real : file;
}

/** Like `locate`, but refuses what `.holdfastignore` lists. */
export async function locateAllowed(workspace: Workspace, path: string): Promise<Target> {
  const target = await locate(workspace, path);
  if (target.ignored) throw new Error('it is listed in .holdfastignore');
  return target;
}

/** Tells whether a file holds secrets. Opening a folder of credentials as a root shows that the user means it. */
export async function secretsOf(dataFolder: string, roots: string[]): Promise<(file: string) => boolean> {
  const meant = [...roots, ...(await realPlaces([ownSkillsFolder(dataFolder)]))];
  const places = (await realPlaces(credentialPlaces(dataFolder))).map((place) => ({
    place,
    opened: meant.filter((folder) => contains(place, folder)),
  }));
  return (file) =>
    isSecretFile(file) ||
    places.some(({ place, opened }) => contains(place, file) && !opened.some((root) => contains(root, file)));
}

/** The data folder, and wherever a root's configuration is a link to. */
async function isConfiguration(home: string, roots: string[], file: string): Promise<boolean> {
  const places = await Promise.all([home, ...roots.flatMap(protectedPlaces)].map(resolveLinks));
  return places.some((place) => contains(place, file));
}
