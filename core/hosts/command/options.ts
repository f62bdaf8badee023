import { parseArgs } from 'node:util';
import { describeError } from '../../base/errors';
import {
  checkConfig,
  DEFAULT_PROVIDER,
  DEFAULT_TIMEOUTS,
  type ModelConfig,
  type Saved,
  type Timeouts,
} from '../../index';
import { parseHost } from '../../protocol/hostRules';
import type { Picked } from '../../protocol/intents';
import type { Settings } from '../../protocol/settings';
import { DEFAULT_SETTINGS } from '../../protocol/settings';
import type { Effort } from '../../session/choices';
import { parseArgs as parseArguments } from '../../session/parseArgs';

export const EXIT = { finished: 0, failed: 1, usage: 2, cut: 3, stopped: 130 };

export class UsageError extends Error {}

export interface RunOptions {
  prompt: string;
  /** The one to begin with comes first. None is needed to keep or discard a draft. */
  models: ModelConfig[];
  /** What the flags name, which wins over what a conversation has stored. */
  picked: Picked;
  localServers: Omit<ModelConfig, 'model'>[];
  timeouts: Timeouts;
  settings: Settings;
  onCutOff: 'ask' | 'continue' | 'keep' | 'discard';
  encoding: string;
  last: boolean;
  session?: string;
  json: boolean;
  /** Start the workspace's MCP servers without asking. */
  allowMcp: boolean;
  allowHooks: boolean;
}

export type TakeBackOptions = { name: 'undo' | 'redo' } & Pick<RunOptions, 'session' | 'json' | 'settings'> & {
    onConflict: 'stop' | 'skip' | 'force';
  };

const LOCAL_SERVERS = [{ provider: 'ollama' }, { provider: 'lmstudio' }, { provider: 'llama.cpp' }];

const text = { type: 'string' } as const;
const OPTIONS = {
  provider: text,
  'base-url': text,
  model: text,
  header: { type: 'string', multiple: true },
  'max-output-tokens': text,
  'context-length': text,
  effort: text,
  temperature: text,
  'extra-body': text,
  'base-model': text,
  tools: text,
  approve: text,
  allow: { type: 'string', multiple: true },
  'allow-host': { type: 'string', multiple: true },
  plan: { type: 'boolean' },
  'allow-mcp': { type: 'boolean' },
  'allow-hooks': { type: 'boolean' },
  'on-cutoff': text,
  'on-conflict': text,
  clear: { type: 'boolean' },
  'max-resumes': text,
  'max-steps': text,
  'idle-timeout': text,
  'first-token-timeout': text,
  encoding: text,
  session: text,
  last: { type: 'boolean' },
  json: { type: 'boolean' },
  version: { type: 'boolean', short: 'v' },
  help: { type: 'boolean', short: 'h' },
} as const;

type Flags = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'];

/** A command whose options depend on the saved settings. */
interface Task {
  name: 'run' | 'chat' | 'acp';
  flags: Flags;
  prompt: string;
}

export type Command =
  | Task
  | TakeBackOptions
  | { name: 'help' | 'version' }
  | { name: 'storage'; clear: boolean }
  | { name: 'sessions'; search: string; json: boolean };

export function parseCommand(args: string[]): Command {
  return asUsage((): Command => {
    const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
    const [name, ...words] = positionals;
    if (values.help || name === 'help') return { name: 'help' };
    if (values.version) return { name: 'version' };
    if (name === 'sessions') return { name, search: words.join(' '), json: values.json ?? false };
    if (name === 'storage') return { name, clear: values.clear ?? false };
    if (name === 'undo' || name === 'redo') return takeBackOptions(name, values, words);
    if (name === 'run' || name === 'acp') return { name, flags: values, prompt: words.join(' ') };
    if (name) throw new Error(`There is no command "${name}".`);
    if (!process.stdin.isTTY || !process.stderr.isTTY) throw new Error('Name a command. The chat needs a terminal.');
    return { name: 'chat', flags: values, prompt: '' };
  });
}

export function optionsOf({ flags, prompt }: Task, saved: Saved): RunOptions {
  return asUsage(() => runOptions(flags, prompt, saved));
}

function asUsage<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new UsageError(describeError(error));
  }
}

function takeBackOptions(name: TakeBackOptions['name'], flags: Flags, [word]: string[]): TakeBackOptions {
  if (word) throw new Error(`${name} works on a whole turn, and takes no "${word}". To name a session, use --session.`);
  const { session, json, settings } = runOptions(flags, '', {});
  return { name, session, json, settings, onConflict: oneOf(flags, 'on-conflict', ['stop', 'skip', 'force']) };
}

function runOptions(flags: Flags, prompt: string, saved: Saved): RunOptions {
  if (flags.last && flags.session) throw new Error('Give --last or --session, not both.');
  const { models = [], localServers = LOCAL_SERVERS, firstTokenTimeout, idleTimeout, ...rest } = saved;
  const base = { ...DEFAULT_SETTINGS, ...rest };
  const named = flags.approve === undefined ? undefined : oneOf(flags, 'approve', ['none', 'edits', 'auto', 'all']);
  const approve = named === 'none' ? 'ask' : named;
  const onCutOff =
    flags['on-cutoff'] === undefined
      ? base.onCutOff
      : oneOf(flags, 'on-cutoff', ['ask', 'continue', 'keep', 'discard']);
  const entry = entryFor(flags, models);
  const model = modelConfig(flags, entry);
  return {
    prompt,
    models: [...(model ? [model] : []), ...models.filter((each) => each !== entry)],
    picked: { model: flags.model === undefined ? undefined : model, mode: flags.plan ? 'plan' : approve },
    localServers,
    timeouts: {
      firstTokenSeconds:
        seconds(flags, 'first-token-timeout') ?? firstTokenTimeout ?? DEFAULT_TIMEOUTS.firstTokenSeconds,
      idleSeconds: seconds(flags, 'idle-timeout') ?? idleTimeout ?? DEFAULT_TIMEOUTS.idleSeconds,
    },
    settings: {
      ...base,
      approve: approve ?? base.approve,
      onCutOff: onCutOff === 'continue' ? 'continue' : 'ask',
      maxResumes: count(flags, 'max-resumes', 0) ?? base.maxResumes,
      maxSteps: count(flags, 'max-steps', 1) ?? base.maxSteps,
      allowedCommands: [...base.allowedCommands, ...(flags.allow ?? [])],
      allowedHosts: [...base.allowedHosts, ...hosts(flags)],
    },
    onCutOff,
    encoding: flags.encoding ?? 'utf-8',
    last: flags.last ?? false,
    session: flags.session,
    json: flags.json ?? false,
    allowHooks: flags['allow-hooks'] ?? false,
    allowMcp: flags['allow-mcp'] ?? false,
  };
}

/** The saved entry that the flags build on. Another server never gets an entry's headers. */
function entryFor({ provider, 'base-url': baseUrl, model }: Flags, models: ModelConfig[]): ModelConfig | undefined {
  const [first] = models;
  if (!first || provider !== undefined) return undefined;
  if (baseUrl !== undefined) return model === undefined ? { provider: first.provider, model: first.model } : undefined;
  if (model === undefined) return first;
  const onSameServer = { provider: first.provider, baseUrl: first.baseUrl, headers: first.headers, model };
  return models.find((each) => each.model === model) ?? onSameServer;
}

function modelConfig(flags: Flags, entry: ModelConfig | undefined): ModelConfig | undefined {
  const given: Partial<ModelConfig> = {
    provider: flags.provider,
    baseUrl: flags['base-url'],
    headers: flags.header && { ...entry?.headers, ...Object.fromEntries(flags.header.map(splitHeader)) },
    maxOutputTokens: count(flags, 'max-output-tokens', 1),
    contextLength: count(flags, 'context-length', 1),
    // `checkConfig` judges it, as it does the setting.
    effort: flags.effort as Effort | undefined,
    temperature: numeric(flags, 'temperature', 'a number from 0', (value) => value >= 0),
    extraBody: flags['extra-body'] === undefined ? undefined : jsonObject(flags['extra-body']),
    baseModel: flags['base-model'],
    tools: flags.tools === undefined ? undefined : oneOf(flags, 'tools', ['auto', 'lean', 'full']),
  };
  const model = flags.model ?? entry?.model;
  if (model === undefined) return undefined;
  const overrides = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  return checkConfig({ provider: DEFAULT_PROVIDER, ...entry, ...overrides, model });
}

function jsonObject(text: string): Record<string, unknown> {
  const parsed = parseArguments(text);
  if (!parsed.ok) throw new Error('--extra-body takes a JSON object, such as {"top_p": 0.9}.');
  return parsed.args;
}

function splitHeader(header: string): [string, string] {
  const colon = header.indexOf(':');
  if (colon < 1) throw new Error('--header takes "Name: value".');
  return [header.slice(0, colon).trim(), header.slice(colon + 1).trim()];
}

/** The first choice is the default. */
function oneOf<const Choice extends string>(flags: Flags, name: keyof Flags, choices: [Choice, ...Choice[]]): Choice {
  const given = flags[name];
  const choice = given === undefined ? choices[0] : choices.find((word) => word === String(given).toLowerCase());
  if (!choice) throw new Error(`--${name} takes ${choices.join(', ')}; not "${given}".`);
  return choice;
}

function count(flags: Flags, name: keyof Flags, least: number): number | undefined {
  return numeric(flags, name, `a whole number from ${least}`, (value) => Number.isSafeInteger(value) && value >= least);
}

function seconds(flags: Flags, name: keyof Flags): number | undefined {
  return numeric(flags, name, 'a number of seconds above 0', (value) => Number.isFinite(value) && value > 0);
}

function numeric(
  flags: Flags,
  name: keyof Flags,
  wanted: string,
  fits: (value: number) => boolean,
): number | undefined {
  const given = flags[name];
  if (given === undefined) return undefined;
  if (given === '' || !fits(Number(given))) throw new Error(`--${name} takes ${wanted}; not "${given}".`);
  return Number(given);
}

function hosts({ 'allow-host': given = [] }: Flags): string[] {
  const bad = given.find((rule) => !parseHost(rule));
  if (bad !== undefined)
    throw new UsageError(`--allow-host takes a name such as example.com or localhost:5432; not "${bad}".`);
  return given;
}
