import { join } from 'node:path';
import { attempting } from '../errors';
import { readContents } from './contents';
import { withLineFeeds } from './lineEndings';

/**
 * Tells whether a root's `.holdfastignore` lists a path, given from that root with forward slashes.
 * An ignore file that cannot be read is an error, never an empty list.
 */
export async function ignoreRules(root: string): Promise<(path: string) => boolean> {
  const contents = await attempting('read .holdfastignore', () => readContents(join(root, '.holdfastignore')));
  if (!contents) return () => false;
  const { default: ignore } = await import('ignore');
  const rules = ignore({ ignorecase: process.platform !== 'linux', allowRelativePaths: true });
  rules.add(withLineFeeds(contents.text).split('\n').map(asMeant));
  return (path) => path !== '' && rules.ignores(path);
}

/** Git lets an indent, a leading "./" or a Windows path match nothing. In a file that guards secrets, they must work. */
function asMeant(line: string): string {
  return line
    .trimStart()
    .replace(/\\(?=[\w.]|$)/g, '/')
    .replace(/^(!?)\.\//, '$1/');
}
