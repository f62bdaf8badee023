// What a command prints passes through here before the model, the journal or a file of long output gets it.

import { resolve } from 'node:path';
import { parseCommand, programName } from '../exec/parse';
import { IGNORE_FILE, ignoredIn } from '../files/ignoreRules';
import { gitRoot } from '../files/paths';
import { maskerFor } from './masking';

const DIFF_BEGINS = /^diff --(?:git "?(?:\w\/)?(.+?)"? "?\w\/(.+?)"?|(?:cc|combined|git) "?(\S+?)"?(?: .*)?)\r?$/;
const IN_DIFF = /^(?:[-+ @\\]|index |(?:new|deleted|old) (?:file )?mode|(?:dis)?similarity|rename |copy |Binary |\r?$)/;
/** With these, git prints a file that it is given the name of. */
const PRINTS_FILES = ['show', 'cat-file', 'blame', 'annotate', 'archive'];

/** Gives a filter for one command's output, which must come in whole lines where it can. */
export function outputFilter(roots: string[], cwd: string, known: Iterable<string>): (lines: string) => string {
  const [masker, isIgnored, top] = [maskerFor(known), ignoredIn(roots), gitRoot(cwd) ?? cwd];
  let isLeftOut = false;
  // Git reads an ignored file from its history, where nothing can hide it.
  function withoutIgnoredDiff(line: string): string {
    const paths = DIFF_BEGINS.exec(line.trimEnd())?.slice(1);
    if (paths) isLeftOut = paths.some((path) => path && isIgnored(resolve(top, path)));
    else if (!IN_DIFF.test(line.replace('\n', ''))) isLeftOut = false;
    if (paths && isLeftOut) return `${line}[Left out, since it is listed in ${IGNORE_FILE}.]\n`;
    return isLeftOut ? '' : line;
  }
  return (lines) => {
    try {
      return masker.mask(
        isLeftOut || lines.includes('diff --') ? lines.replace(/[^\n]*\n|[^\n]+/g, withoutIgnoredDiff) : lines,
      );
    } catch (error) {
      // An ignore file could not be read, so it is not known what may be shown.
      return `[Output is left out. ${(error as Error).message}]\n`;
    }
  };
}

export function throwIfPrintsIgnored(roots: string[], cwd: string, command: string): void {
  if (!/\bgit\b/.test(command)) return;
  const [isIgnored, top] = [ignoredIn(roots), gitRoot(cwd) ?? cwd];
  const parts =
    parseCommand(command, 'posix') ?? command.split(/[;&|\n()`]+/).map((part) => part.trim().split(/[\s"']+/));
  for (const words of parts) {
    if (!words.some((word) => programName(word) === 'git') || !words.some((word) => PRINTS_FILES.includes(word)))
      continue;
    const paths = words.map((word) => word.slice(word.lastIndexOf(':') + 1));
    const path = paths.find((each) => each && [cwd, top].some((from) => isIgnored(resolve(from, each))));
    if (path) throw new Error(`It was not run, since ${path} is listed in ${IGNORE_FILE}.`);
  }
}
