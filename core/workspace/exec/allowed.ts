// "Always allow": which commands a list of rules covers, and which rules to offer. Doubt means asking.

import { basename } from 'node:path';
import { EXACT_MARK } from '../../protocol/settings';
import { isSecretName } from '../secrets/files';
import { type Dialect, parseCommand, programName } from './parse';

const names = (list: string): RegExp => new RegExp(`^(?:${list.trim().split(/\s+/).join('|')})$`);

/** Subcommands that only the next word gives a meaning. */
const NEEDS_A_NAME = names('run run-script compose workspace pr issue repo stash remote tool');
const PLAIN_WORD = /^(?:-m|--test|[\w./@][\w./@:+-]*)$/;
/** What starts a project's own tools, and the tools for which that is narrow enough. */
const LAUNCHER = /^(?:npx|bunx|(?:python[\d.]*|py) -m|(?:pnpm|yarn|bundle) exec|(?:uv|poetry) run)(?= )/;
const CHECKING = names('run test check lint');
const LONGEST_EXACT = 200;

export interface Verdict {
  covered: boolean;
  /** The rules that would cover the rest of the command. Absent if it is too long to make a rule of. */
  prefixes?: string[];
}

export function judgeCommand(command: string, allowed: string[], dialect: Dialect): Verdict {
  const exact = command.trim() + EXACT_MARK;
  if (allowed.includes(exact)) return { covered: true };
  const known = allowed.flatMap((prefix) => {
    const parsed = parseCommand(prefix, dialect);
    return parsed?.length === 1 ? parsed : [];
  });
  const open = parseCommand(command, dialect)?.filter((words) => !known.some((prefix) => covers(prefix, words)));
  if (open?.length === 0) return { covered: true };
  const prefixes = open?.map(coveringPrefix);
  if (prefixes?.every((prefix) => prefix !== undefined)) return { covered: false, prefixes: [...new Set(prefixes)] };
  return exact.length <= LONGEST_EXACT && !exact.includes('\n')
    ? { covered: false, prefixes: [exact] }
    : { covered: false };
}

function covers(prefix: string[], words: string[]): boolean {
  return prefix.every((word, at) => word === words[at]) && !holdsRisk(words, words.slice(prefix.length));
}

function coveringPrefix(words: string[]): string | undefined {
  const prefix = prefixToOffer(words);
  return prefix && covers(prefix.split(' '), words) ? prefix : undefined;
}

// Which prefix "Always allow" offers for a command. Doubt means none.

/** Programs that run whatever they are given, destroy, or reach other machines. */
const NEVER_OFFERED = names(`
  (ba|da|z|k|c|tc|fi|a)?sh pwsh powershell cmd wsl busybox toybox eval exec source \\. command builtin trap alias
  sudo su doas pkexec runas env xargs nohup setsid nice ionice timeout watch stdbuf chroot flock script strace start
  node(js)? deno tsx ts-node py (python|pypy|ruby|perl|php|lua)[\\d.]* java rscript osascript [gmn]?awk sed find fd make
  npx pnpx bunx uvx pipx rm rmdir unlink shred del erase rd ri mv move cp copy ln dd tee truncate install tar sort
  chmod chown chgrp mkfs.* kill killall pkill taskkill shutdown reboot crontab curl wget ssh scp rsync nc ncat socat
  export set unset declare typeset local readonly let read printf test hash enable iex icm iwr irm saps
  (invoke|remove|start|stop|set|new|move|copy|clear|add|out)-.*
`);
/** The first word says too little about these. */
const HAS_SUBCOMMANDS = names(`
  git gh npm pnpm yarn bun cargo go dotnet docker podman kubectl helm terraform just mvnw? gradlew? pip[\\d.]* uv
  poetry bundle rake composer mix swift flutter dart brew apt(-get)? conda systemctl aws gcloud az
`);
const RISKY_SUBCOMMANDS = names(`
  exec x dlx create node eval shell api config rm rmi remove delete destroy prune clean reset restore checkout rebase
  push publish bisect submodule filter-branch drop clear
`);

const CHECKERS = names(`
  vitest jest mocha playwright tsc eslint biome prettier pytest unittest mypy pyright ruff black flake8 pylint rspec
`);

function prefixToOffer(words: string[]): string | undefined {
  const length = prefixLength(words.map(programName));
  const prefix = words.slice(0, length);
  return length > 0 && prefix.length === length && prefix.every((word) => PLAIN_WORD.test(word))
    ? prefix.join(' ')
    : undefined;
}

/** Zero if no prefix is narrow enough. */
function prefixLength(words: string[]): number {
  const [program = '', subcommand = '', name = ''] = words;
  const launcher = LAUNCHER.exec(words.join(' '))?.[0].split(' ');
  if (launcher) {
    const [tool = '', action = ''] = words.slice(launcher.length);
    return CHECKERS.test(tool) ? launcher.length + (CHECKING.test(action) ? 2 : 1) : 0;
  }
  if (program === 'node' && subcommand === '--test') return 2;
  if (NEVER_OFFERED.test(program)) return 0;
  if (!HAS_SUBCOMMANDS.test(program)) return 1;
  const isRisky = (word: string): boolean => RISKY_SUBCOMMANDS.test(word) || /^(?:ba|z)?sh$/.test(word);
  if (isRisky(subcommand)) return 0;
  if (!NEEDS_A_NAME.test(subcommand)) return 2;
  return isRisky(name) || (NEVER_OFFERED.test(name) && !['test', 'start'].includes(name)) ? 0 : 3;
}

// The words that a prefix does not cover: options that write, delete or run something else, and secret files.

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
function holdsRisk(words: string[], rest: string[]): boolean {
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
