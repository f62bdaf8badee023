// Finding ripgrep, and reading its output line by line.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findOnPath } from '../exec/programs';

const PROGRAM = process.platform === 'win32' ? 'rg.exe' : 'rg';
const PLATFORM = `${process.platform}-${process.arch}`;
const EDITOR_MODULES = ['node_modules', 'node_modules.asar.unpacked'];
const EDITOR_PACKAGES = ['ripgrep/bin', `ripgrep-${PLATFORM}/bin`, `ripgrep-universal/bin/${PLATFORM}`];
const EXIT = { found: 0, nothingFound: 1, trouble: 2 };

/** The editor's own ripgrep, else the one installed with the command, else the one on PATH. */
export async function findRipgrep(editorRoot: string | undefined): Promise<string> {
  const inEditor = EDITOR_MODULES.flatMap((modules) =>
    editorRoot ? EDITOR_PACKAGES.map((name) => join(editorRoot, modules, '@vscode', name)) : [],
  );
  const program = firstIn(inEditor) ?? (await (await import('./packaged')).fromPackage()) ?? findOnPath(PROGRAM);
  if (!program) throw new Error('ripgrep was not found. Install it, so that "rg" is on PATH');
  return program;
}

function firstIn(folders: string[]): string | undefined {
  return folders.map((folder) => join(folder, PROGRAM)).find((file) => existsSync(file));
}

/** `cut`: the reader had enough. `unreadable`: some files or folders could not be opened. */
export type RunEnd = 'whole' | 'cut' | 'unreadable';

/** Hands each line of output to `take`, until that returns false. */
export async function runRipgrep(
  program: string,
  args: string[],
  signal: AbortSignal,
  take: (line: string) => boolean,
): Promise<RunEnd> {
  const { startProcess } = await import('../exec/start');
  signal.throwIfAborted();
  // Messages about single files would name ignored ones. What is left on stderr is fatal.
  const quiet = ['--no-config', '--no-messages', '--no-ignore-messages'];
  const { child, finish } = startProcess(program, [...quiet, ...args]);
  const unwanted = new AbortController();
  const stop = AbortSignal.any([signal, unwanted.signal]);
  let unfinished = '';
  let complaint = '';
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = (unfinished + chunk).split('\n');
    unfinished = lines.pop() ?? '';
    if (!stop.aborted && !lines.every((line) => take(line))) unwanted.abort();
  });
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    complaint += chunk;
  });

  const status = await finish(stop);
  signal.throwIfAborted();
  if (unwanted.signal.aborted) return 'cut';
  if (status === EXIT.found || status === EXIT.nothingFound) return 'whole';
  if (status === EXIT.trouble && !complaint) return 'unreadable';
  throw new Error(complaint.trim() || `ripgrep ended with ${status}`);
}
