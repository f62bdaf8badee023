import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { describeError, ifInReach } from '../../base/errors';
import { withLineFeeds } from '../../base/text';
import { readBytesSync } from './contents';
import { decodeUnicode } from './encoding';
import { contains, slashed } from './paths';

export const IGNORE_FILE = '.holdfastignore';

/**
 * Tells whether a `.holdfastignore` in a root or below it lists a path, given from that root with forward slashes.
 * An ignore file that cannot be read is an error, never an empty list.
 */
export function ignoreRules(root: string): (path: string) => boolean {
  return inEveryFolder((folder) => rulesIn(root, folder));
}

/** ripgrep stops reading a .gitignore at a line that is not UTF-8, where git goes on. `onlyGarbled` is for such files. */
export function gitignoreRules(top: string, { onlyGarbled = false } = {}): (path: string) => boolean {
  return inEveryFolder((folder) => {
    const file = join(top, folder, '.gitignore');
    const bytes = existsSync(file) && statSync(file).isFile() ? ifInReach(() => readFileSync(file)) : undefined;
    return bytes && !(onlyGarbled && isUtf8(bytes))
      ? ignore({ ignorecase: false, allowRelativePaths: true }).add(decodeUnicode(bytes))
      : undefined;
  });
}

function inEveryFolder(rulesOf: (folder: string) => Ignore | undefined): (path: string) => boolean {
  const byFolder = new Map([['', rulesOf('')]]);
  return (path) => {
    for (let end = 0; end < path.length; end = path.indexOf('/', end) + 1 || path.length) {
      const folder = path.slice(0, end);
      if (!byFolder.has(folder)) byFolder.set(folder, rulesOf(folder));
      if (byFolder.get(folder)?.ignores(path.slice(end))) return true;
    }
    return false;
  };
}

/** The same for absolute paths. A rule such as "secret/" fits only a path that is known to be a folder. */
export function ignoredIn(roots: string[]): (file: string, isFolder?: boolean) => boolean {
  const rules = roots.map((root) => ({ root, lists: ignoreRules(root) }));
  return (file, isFolder) =>
    rules.some(
      ({ root, lists }) => file !== root && contains(root, file) && lists(slashed(root, file) + (isFolder ? '/' : '')),
    );
}

/** Without a BOM it is UTF-8, as a .gitignore is: no choice of encoding may change what is protected. */
function rulesIn(root: string, folder: string): Ignore | undefined {
  const file = join(root, folder, IGNORE_FILE);
  if (!existsSync(file)) return undefined;
  try {
    const lines = withLineFeeds(decodeUnicode(readBytesSync(file)))
      .split('\n')
      .map(asMeant);
    const garbled = lines.findIndex((line) => !line.startsWith('#') && /[\0\ufffd]/.test(line));
    if (garbled >= 0) throw new Error(`line ${garbled + 1} is not valid UTF-8. Save the file as UTF-8`);
    return ignore({ ignorecase: process.platform !== 'linux', allowRelativePaths: true }).add(lines);
  } catch (error) {
    throw new Error(`Could not read ${folder}${IGNORE_FILE}: ${describeError(error)}.`);
  }
}

/** Git lets an indent, a leading "./" or a Windows path match nothing. In a file that guards secrets, they must work. */
function asMeant(line: string): string {
  return line
    .trimStart()
    .replace(/\\(?=[\w.]|$)/g, '/')
    .replace(/^(!?)\.\//, '$1/');
}
