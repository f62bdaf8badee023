// Finding the file that a model means when it gets the case, the spacing or the Unicode form of a name wrong.
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ifMissing } from '../../base/errors';
import { locate, type Target } from './locate';
import type { Workspace } from './paths';

const folded = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]/g, '');

/** A question that names the files which `missing` probably means, or nothing. It looks only in the workspace. */
export async function didYouMean(workspace: Workspace, missing: Target): Promise<string | undefined> {
  if (missing.caution) return undefined;
  const near = await Promise.all((await nearNames(missing.file)).map((file) => locate(workspace, file)));
  const paths = near.filter(({ ignored, caution }) => !ignored && !caution).map(({ path }) => `"${path}"`);
  return paths.length > 0 ? `Did you mean ${paths.join(' or ')}?` : undefined;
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
