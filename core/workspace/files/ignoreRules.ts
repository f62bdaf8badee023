import { join } from 'node:path';
import { attempting } from '../../base/errors';
import { withLineFeeds } from '../../base/text';
import { readContents } from './contents';

/**
 * Tells whether a root's `.holdfastignore` lists a path, given from that root with forward slashes.
 * An ignore file that cannot be read is an error, never an empty list.
 */
export async function ignoreRules(root: string): Promise<(path: string) => boolean> {
  const lines = await attempting('read .holdfastignore', () => readRules(join(root, '.holdfastignore')));
  if (!lines) return () => false;
  const { default: ignore } = await import('ignore');
  const rules = ignore({ ignorecase: process.platform !== 'linux', allowRelativePaths: true });
  rules.add(lines);
  return (path) => path !== '' && rules.ignores(path);
}

/** Without a BOM it is UTF-8, as a .gitignore is: no choice of encoding may change what is protected. */
async function readRules(file: string): Promise<string[] | undefined> {
  const contents = await readContents(file, 'utf-8');
  if (!contents) return undefined;
  const lines = withLineFeeds(contents.text).split('\n').map(asMeant);
  const garbled = lines.findIndex((line) => !line.startsWith('#') && !line.isWellFormed());
  if (garbled >= 0) throw new Error(`line ${garbled + 1} is not valid UTF-8. Save the file as UTF-8`);
  return lines;
}

/** Git lets an indent, a leading "./" or a Windows path match nothing. In a file that guards secrets, they must work. */
function asMeant(line: string): string {
  return line
    .trimStart()
    .replace(/\\(?=[\w.]|$)/g, '/')
    .replace(/^(!?)\.\//, '$1/');
}
