// Which prefix "Always allow" offers for a command. Doubt means none.
import { programName } from './parse';

const names = (list: string): RegExp => new RegExp(`^(?:${list.trim().split(/\s+/).join('|')})$`);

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
/** Subcommands that only the next word gives a meaning. */
const NEEDS_A_NAME = names('run run-script compose workspace pr issue repo stash remote tool');
const RISKY_SUBCOMMANDS = names(`
  exec x dlx create node eval shell api config rm rmi remove delete destroy prune clean reset restore checkout rebase
  push publish bisect submodule filter-branch drop clear
`);
const PLAIN_WORD = /^(?:-m|--test|[\w./@][\w./@:+-]*)$/;

/** What starts a project's own tools, and the tools for which that is narrow enough. */
const LAUNCHER = /^(?:npx|bunx|(?:python[\d.]*|py) -m|(?:pnpm|yarn|bundle) exec|(?:uv|poetry) run)(?= )/;
const CHECKERS = names(`
  vitest jest mocha playwright tsc eslint biome prettier pytest unittest mypy pyright ruff black flake8 pylint rspec
`);
const CHECKING = names('run test check lint');

export function prefixToOffer(words: string[]): string | undefined {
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
