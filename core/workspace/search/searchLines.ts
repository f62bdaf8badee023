// Runs ripgrep over a folder or the whole workspace, and lets through only the files that the model may see.

import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, join, sep } from 'node:path';
import { errorCode } from '../../base/errors';
import { findOnPath } from '../exec/programs';
import { startProcess } from '../exec/start';
import { globMatcher } from '../files/globs';
import { gitignoreRules, ignoredIn } from '../files/ignoreRules';
import { locateAllowed, secretsOf } from '../files/locate';
import { contains, gitRoot, resolveLinks, shownPath, slashed } from '../files/paths';
import type { Machine } from '../host';

const PROGRAM = process.platform === 'win32' ? 'rg.exe' : 'rg';
const PLATFORM = `${process.platform}-${process.arch}`;
const EDITOR_MODULES = ['node_modules', 'node_modules.asar.unpacked'];
const EDITOR_PACKAGES = ['ripgrep/bin', `ripgrep-${PLATFORM}/bin`, `ripgrep-universal/bin/${PLATFORM}`];
const EXIT = { found: 0, nothingFound: 1, trouble: 2 };
/** A name with a line break in it could pass for another file in the output. */
const WALK = ['--hidden', '--sort=path', '--glob=!.git', '--glob=!*\n*'];

export interface Reach {
  /** A folder or a file. Without it, every root. */
  path?: string;
  glob?: string;
}

/**
 * Each line that `args` make ripgrep print is a file's name, and perhaps a NUL and more.
 * `take` gets the shown path and that rest, and returns false when it has enough. It is also told whether the
 * file is secret. A secret file that was itself asked for does not count as one.
 */
export async function searchLines(
  machine: Machine,
  { path, glob }: Reach,
  args: string[],
  signal: AbortSignal,
  take: (path: string, rest: string, isSecret: boolean) => boolean,
): Promise<RunEnd> {
  const roots = [...new Set(await Promise.all(machine.roots.map(resolveLinks)))];
  const places = await placesToScan(machine, roots, path);
  const [program, isSecret] = [findRipgrep(machine.editor?.root), await secretsOf(machine.home, roots)];

  // ripgrep follows no links below the place it is given, so the names that it prints are real places.
  const [isIgnored, fitsGlob] = [ignoredIn(roots), globMatcher(glob)];
  let end: RunEnd = 'whole';
  for (const place of places) {
    const askedForSecrets = isSecret(place);
    // Inside a repository, that flag would also apply the .gitignore files above it.
    const gitignore = gitRoot(place) ? [] : ['--no-require-git'];
    const top = gitRoot(place) ?? roots.find((root) => contains(root, place)) ?? place;
    // Whoever names an ignored folder means all that is in it.
    const isNamed = top !== place && gitignoreRules(top)(`${slashed(top, place)}/`);
    const isListed = isNamed || args.includes('--no-ignore') ? () => false : gitignoreRules(top, { onlyGarbled: true });
    if (isNamed) gitignore.push('--no-ignore-parent');
    const ended = await runRipgrep(program, [...WALK, ...gitignore, ...args, '--', place], signal, (line) => {
      const [file = '', ...rest] = line.split('\0');
      if (!file.startsWith(place) || isIgnored(file) || isListed(slashed(top, file))) return true;
      const shown = shownPath(roots, file);
      if (!fitsGlob([shown, slashed(place, file) || basename(file)])) return true;
      return take(shown, rest.join(''), !askedForSecrets && isSecret(file));
    });
    if (ended === 'cut') return ended;
    if (ended === 'unreadable') end = ended;
  }
  return end;
}

async function placesToScan(machine: Machine, roots: string[], path: string | undefined): Promise<string[]> {
  if (!path) {
    if (roots.length === 0) throw new Error('no folder is open. Open a folder, or give an absolute path');
    return roots.filter((root) => !roots.some((other) => other !== root && contains(other, root)));
  }
  const { file } = await locateAllowed(machine, path);
  if (basename(file) === '.git' || file.includes(`${sep}.git${sep}`)) throw new Error('.git is left out');
  const stats = await stat(file);
  if (!stats.isFile() && !stats.isDirectory()) throw new Error('it is neither a folder nor a regular file');
  if (ignoredIn(roots)(file, stats.isDirectory())) throw new Error('it is listed in .holdfastignore');
  return [file];
}

// Finding ripgrep, and reading its output line by line.

/** The editor's own ripgrep, else the one installed with the command, else the one on PATH. */
export function findRipgrep(editorRoot: string | undefined): string {
  const inEditor = EDITOR_MODULES.flatMap((modules) =>
    editorRoot ? EDITOR_PACKAGES.map((name) => join(editorRoot, modules, '@vscode', name)) : [],
  );
  const program = firstIn(inEditor) ?? fromPackage() ?? findOnPath(PROGRAM);
  if (!program) throw new Error('ripgrep was not found. Install it, so that "rg" is on PATH');
  return program;
}

/** The package itself is an ES module, which the command can load only in some versions of Node. */
function fromPackage(): string | undefined {
  try {
    const home = createRequire(import.meta.url).resolve('@vscode/ripgrep');
    return createRequire(home).resolve(`@vscode/ripgrep-${process.platform}-${process.arch}/bin/${PROGRAM}`);
  } catch (error) {
    if (errorCode(error) === 'MODULE_NOT_FOUND') return undefined;
    throw error;
  }
}

function firstIn(folders: string[]): string | undefined {
  return folders.map((folder) => join(folder, PROGRAM)).find((file) => existsSync(file));
}

/** `cut`: the reader had enough. `unreadable`: some files or folders could not be opened. */
type RunEnd = 'whole' | 'cut' | 'unreadable';

/** Hands each line of output to `take`, until that returns false. */
async function runRipgrep(
  program: string,
  args: string[],
  signal: AbortSignal,
  take: (line: string) => boolean,
): Promise<RunEnd> {
  signal.throwIfAborted();
  // Messages about single files would name ignored ones. What is left on stderr is fatal.
  const quiet = ['--no-config', '--no-messages', '--no-ignore-messages'];
  const { child, finish } = startProcess(program, [...quiet, ...args]);
  const [unwanted, failed] = [new AbortController(), new AbortController()];
  const stop = AbortSignal.any([signal, unwanted.signal, failed.signal]);
  let unfinished = '';
  let complaint = '';
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = (unfinished + chunk).split('\n');
    unfinished = lines.pop() ?? '';
    try {
      if (!stop.aborted && !lines.every((line) => take(line))) unwanted.abort();
    } catch (error) {
      // Thrown from a listener, it would end the whole process.
      failed.abort(error);
    }
  });
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    complaint += chunk;
  });

  const status = await finish(stop);
  signal.throwIfAborted();
  failed.signal.throwIfAborted();
  if (unwanted.signal.aborted) return 'cut';
  if (status === EXIT.found || status === EXIT.nothingFound) return 'whole';
  if (status === EXIT.trouble && !complaint) return 'unreadable';
  throw new Error(complaint.trim() || `ripgrep ended with ${status}`);
}

// ripgrep knows the encodings of the web, by their web names. The editor and iconv spell those more freely.

const SPELLINGS: [RegExp, string][] = [
  [/^utf(8|16le|16be)$/, 'utf-$1'],
  [/^(?:windows|win|cp)(874|125[0-8])$/, 'windows-$1'],
  [/^iso8859([1-9]|1[013-6])$/, 'iso-8859-$1'],
  [/^koi8(r|u|ru)$/, 'koi8-$1'],
  [/^euc(jp|kr)$/, 'euc-$1'],
  [/^(latin[1-6]|gbk|gb2312|gb18030|cp866)$/, '$1'],
  [/^(?:shiftjis|sjis|cp932)$/, 'shift_jis'],
  [/^(?:big5|big5hkscs|cp950)$/, 'big5'],
  [/^cp936$/, 'gbk'],
  [/^cp949$/, 'euc-kr'],
  [/^(?:macroman|macintosh)$/, 'macintosh'],
];

/** Undefined for an encoding that ripgrep cannot read, such as most DOS code pages. */
export function ripgrepLabel(encoding: string): string | undefined {
  const name = encoding.replace(/[^a-z\d]/g, '');
  const spelling = SPELLINGS.find(([pattern]) => pattern.test(name));
  return spelling && name.replace(...spelling);
}
