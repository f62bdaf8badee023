// Finding the file that a model means when it gets a name wrong, or names a folder.
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ifMissing } from '../../base/errors';
import { locate, type Target } from './locate';
import type { Workspace } from './paths';

const NAMES_LISTED = 20;

const folded = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]/g, '');

/** A question that names the files which `missing` probably means, or nothing. It looks only in the workspace. */
export async function didYouMean(workspace: Workspace, missing: Target): Promise<string | undefined> {
  const paths = missing.caution ? [] : await mayBeNamed(workspace, await nearNames(missing.file));
  return paths.length > 0 ? `Did you mean ${paths.join(' or ')}?` : undefined;
}

/** Throws for a folder, with what the next try can choose from. */
export async function refuseFolder(workspace: Workspace, { file, caution }: Target): Promise<void> {
  if (!(await stat(file).catch(ifMissing))?.isDirectory()) return;
  const names = caution ? [] : (await readdir(file)).sort();
  const paths = await mayBeNamed(
    workspace,
    names.slice(0, NAMES_LISTED).map((name) => join(file, name)),
  );
  const more = names.length > NAMES_LISTED ? ' and more' : '';
  throw new Error(
    `it is a folder (EISDIR).${paths.length > 0 ? `\nName a file. It holds ${paths.join(', ')}${more}.` : ''}`,
  );
}

async function mayBeNamed(workspace: Workspace, files: string[]): Promise<string[]> {
  // One entry that leads nowhere, such as a loop of links, is no reason to name none.
  const located = await Promise.allSettled(files.map((file) => locate(workspace, file)));
  return located
    .flatMap((outcome) => (outcome.status === 'fulfilled' ? outcome.value : []))
    .filter(({ ignored, caution }) => !ignored && !caution)
    .map(({ path }) => JSON.stringify(path));
}

async function nearNames(file: string, mustBeFolder = false): Promise<string[]> {
  const folder = dirname(file);
  const entries = await readdir(folder, { withFileTypes: true }).catch(ifMissing);
  if (!entries) {
    const folders = folder === file ? [] : await nearNames(folder, true);
    return (await Promise.all(folders.map((near) => nearNames(join(near, basename(file)), mustBeFolder)))).flat();
  }
  return entries
    .filter((entry) => folded(entry.name) === folded(basename(file)) && (entry.isDirectory() || !mustBeFolder))
    .map(({ name }) => join(folder, name));
}
