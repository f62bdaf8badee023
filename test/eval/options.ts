import { parseArgs } from 'node:util';
import { optionsOf, parseCommand, type RunOptions } from '../../core/hosts/command/options';
import { LOCAL_MODEL } from './localModel';

export const HELP = `Usage: npm run eval -- [options]

Your own model, with the flags of \`holdfast run\`
  --provider, --base-url, --model, --header, --max-output-tokens, --context-length, --tools,
  --max-resumes (default: 3), --max-steps (default: 6), --idle-timeout, --first-token-timeout

Without --model, ${LOCAL_MODEL} is fetched and served by llama.cpp on this machine
  --threads N                default: 1

What to run
  --suite resumes|easy|tasks default: resumes
  --set measured|tuning      default: measured
  --only TEXT                only the files or tasks whose name holds this text
  --prefill                  measure the prefill alone: ordinary requests get a played answer with no piece
  --command FILE             the build of \`holdfast\` that does the tasks (default: dist/holdfast.cjs)
  --record FILE              write each trial, with the model's replies, as a line of JSON`;

const text = { type: 'string' } as const;

/** Flags that would let a command run are left out on purpose. */
const COMMAND_FLAGS = {
  provider: text,
  'base-url': text,
  model: text,
  header: { ...text, multiple: true },
  'max-output-tokens': text,
  'context-length': text,
  tools: text,
  'max-resumes': { ...text, default: '3' },
  'max-steps': { ...text, default: '6' },
  'idle-timeout': text,
  'first-token-timeout': text,
} as const;

const OWN_FLAGS = {
  threads: text,
  suite: { ...text, default: 'resumes' },
  command: text,
  set: { ...text, default: 'measured' },
  only: { ...text, default: '' },
  prefill: { type: 'boolean' },
  record: text,
  help: { type: 'boolean', short: 'h' },
} as const;

/** Each suite, with the flag that not all of them take. */
const SUITE_FLAGS = { resumes: 'prefill', easy: 'command', tasks: 'command' };

export interface Options {
  run: RunOptions;
  /** The flags that `run` was read from. */
  flags: string[];
  suite: keyof typeof SUITE_FLAGS;
  command?: string;
  /** How to serve the default model, where the flags name none. */
  local?: { threads: number };
  set: string;
  only: string;
  prefill?: boolean;
  record?: string;
  help?: boolean;
}

export function parseOptions(args: string[]): Options {
  const { values } = parseArgs({ args, options: { ...COMMAND_FLAGS, ...OWN_FLAGS } });
  const { suite, command, set, only, prefill, record, help } = values;
  checkSuite(values);
  const misplaced = (values.model ? ['threads'] : ['provider', 'base-url', 'header']).find((flag) => flag in values);
  if (misplaced) throw new Error(`--${misplaced} ${values.model ? 'does not go with' : 'needs'} --model.`);
  const local = values.model ? undefined : { threads: threadsOf(values) };
  // A small model that loses its way writes until it is stopped. No file here needs this many tokens.
  const flags = local ? { model: LOCAL_MODEL, provider: 'llama.cpp', 'max-output-tokens': '300', ...values } : values;
  const words = Object.keys(COMMAND_FLAGS).flatMap((flag) =>
    [flags[flag] ?? []].flat().map((value) => `--${flag}=${value}`),
  );
  return {
    run: optionsOf(parseCommand(['run', ...words]), {}),
    flags: words,
    local,
    suite,
    command,
    set,
    only,
    prefill,
    record,
    help,
  };
}

function checkSuite(values: { suite: string }): void {
  const suites = Object.keys(SUITE_FLAGS);
  if (!suites.includes(values.suite)) throw new Error(`--suite takes ${suites.join(', ')}; not "${values.suite}".`);
  for (const flag of Object.values(SUITE_FLAGS)) {
    const takers = suites.filter((suite) => SUITE_FLAGS[suite] === flag);
    if (flag in values && !takers.includes(values.suite))
      throw new Error(`--${flag} needs --suite ${takers.join(' or ')}.`);
  }
}

function threadsOf({ threads = '1' }): number {
  if (!/^[1-9]\d*$/.test(threads)) throw new Error(`--threads takes a whole number from 1; not "${threads}".`);
  return Number(threads);
}
