// The words that a prefix does not cover: options that write, delete or run something else, and secret files.
import { basename } from 'node:path';
import { isSecretName } from '../files/secrets';
import { programName } from './parse';

const RISKY_LONG = `
  output output-file outfile out-dir outdir basetemp junitxml log-file test-reporter-destination target-dir
  write fix in-place update-snapshots delete remove prune force force-with-lease hard amend move copy
  exec exec-path eval require import loader experimental-loader pre hostname-bin ext-diff textconv open-files-in-pager
  upload-pack receive-pack compress-program script-shell node-options config userconfig prefix manifest-path makefile
  set-upstream-to unset-upstream edit-description
`
  .trim()
  .split(/\s+/);

/** By a command's first words. Short options may be run together, so a letter counts anywhere in its word. */
const RISKY_FOR: Record<string, RegExp> = {
  git: /^(?:-c$|-C$|-O|--git-dir|--work-tree)/,
  'git branch': /^-[a-z]*[dmcfu]/i,
  'git tag': /^-[a-z]*[df]/,
  'git push': /^(?:-[a-z]*[df]|[+:])/,
  'git fetch': /^-[a-z]*[pfP]|^\+/,
  'git switch': /^(?:-[a-z]*[fC]|--discard)/,
  'git checkout': /^(?:-[a-z]*[fB]|--$|\.$)/,
  'git stash': /^(?:drop|clear)$/,
  'git reflog': /^(?:expire|delete|drop)$/,
  'git remote': /^(?:remove|rm|prune|set-url)$/,
  'git rebase': /^-[a-z]*x/,
  'git archive': /^-o/,
  'git format-patch': /^-o/,
  find: /^-(?:delete|exec|ok|fprint|fls)/,
  fd: /^-[a-z]*x/i,
  sed: /^-[a-zE]*[if]/,
  sort: /^-[a-z]*o/,
  tree: /^-[a-z]*o/i,
  node: /^-[a-z]*[epr]/,
  make: /^(?:-[a-z]*[fCE]|--file|--directory)|=/,
  go: /^--?(?:o|exec|toolexec|vettool|\w*profile)(?:=|$)/,
  gofmt: /^-w/,
};

/** `rest` is what follows the prefix in `words`. */
export function holdsRisk(words: string[], rest: string[]): boolean {
  const [program = '', subcommand] = words;
  const patterns = [programName(program), `${programName(program)} ${subcommand}`].flatMap((name) =>
    Object.hasOwn(RISKY_FOR, name) ? (RISKY_FOR[name] ?? []) : [],
  );
  return rest.some((word) => isRiskyLong(word) || namesSecret(word) || patterns.some((risky) => risky.test(word)));
}

/** Many programs take the start of a long option for all of it. */
function isRiskyLong(word: string): boolean {
  const name = /^--([\w-]+)/.exec(word)?.[1]?.toLowerCase().replaceAll('-', '');
  return (
    name !== undefined && RISKY_LONG.some((risky) => risky.replaceAll('-', '').startsWith(name) && name !== 'test')
  );
}

function namesSecret(word: string): boolean {
  return isSecretName(basename(word.split(/[:=]/).at(-1) ?? ''));
}
