// `config.json` in the data folder: the editor's settings without their prefix, for hosts that have none of their own.

import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { describeError } from '../base/errors';
import { countOf } from '../base/text';
import { isObject } from '../base/values';
import { dataFolder } from '../journal/places';
import { checkConfig, checkServer } from '../models/config';
import type { ModelConfig } from '../models/types';
import { parseHost } from '../protocol/hostRules';
import type { Settings } from '../protocol/settings';
import { decodeUnicode } from '../workspace/files/encoding';
import { storeWhole } from '../workspace/files/storeWhole';
import { OWN_SETTINGS, parseSettings } from '../workspace/projectFiles';

export interface Saved extends Partial<Omit<Settings, 'readOnly' | 'offersAuto'>> {
  models?: ModelConfig[];
  localServers?: Omit<ModelConfig, 'model'>[];
  firstTokenTimeout?: number;
  idleTimeout?: number;
}

/** Throws what is wrong with a value. */
type Check = (value: unknown) => void;

function must(wanted: string, fits: (value: unknown) => boolean): Check {
  return (value) => {
    if (!fits(value)) throw new Error(`it must be ${wanted}`);
  };
}

const oneOf = (...words: string[]): Check => must(words.join(' or '), (value) => words.some((word) => word === value));
const count = (least: number): Check =>
  must(`a whole number from ${least}`, (value) => Number.isSafeInteger(value) && Number(value) >= least);
const seconds = must('a number of seconds above 0', (value) => typeof value === 'number' && value > 0);
const text = must('text in quotes', (value) => typeof value === 'string');

function server(check: (config: ModelConfig) => unknown): Check {
  return (value) => {
    if (!isObject(value)) throw new Error('it must be an object, such as {"provider": "ollama"}');
    if ('apiKey' in value) throw new Error('keys are not kept in this file. Set HOLDFAST_API_KEY');
    check({ model: '', ...value } as ModelConfig);
  };
}

/** A check in brackets is for each item of a list. */
const CHECKS: Record<keyof Saved | 'hooks' | 'disableAllHooks' | 'sound', Check | [Check]> = {
  models: [server(checkConfig)],
  localServers: [server(checkServer)],
  approve: oneOf('ask', 'edits', 'auto', 'all'),
  onCutOff: oneOf('ask', 'continue'),
  maxResumes: count(0),
  maxSteps: count(1),
  firstTokenTimeout: seconds,
  idleTimeout: seconds,
  allowedCommands: [text],
  unsandboxedCommands: [text],
  allowedTools: [text],
  allowedHosts: [must('a name such as example.com', (rule) => typeof rule === 'string' && Boolean(parseHost(rule)))],
  writablePaths: [text],
  visiblePaths: [text],
  hooks: must('an object', isObject),
  disableAllHooks: must('true or false', (value) => typeof value === 'boolean'),
  sound: must('true or false', (value) => typeof value === 'boolean'),
};

/** Empty if there is no file. A mistake is named with its line. */
export async function readSaved(home = dataFolder()): Promise<Saved> {
  const file = join(home, OWN_SETTINGS);
  if (!existsSync(file)) return {};
  try {
    const source = decodeUnicode(readFileSync(file));
    const settings = await parseSettings(source);
    if (!isObject(settings)) throw new Error('it must hold an object, in braces');
    for (const [name, value] of Object.entries(settings)) await checkSetting(source, name, value);
    return settings;
  } catch (error) {
    throw new Error(`Cannot use ${file}: ${describeError(error).replace(/\.$/, '')}.`);
  }
}

async function checkSetting(source: string, name: string, value: unknown): Promise<void> {
  const path: (string | number)[] = [name];
  try {
    const check = Object.entries(CHECKS).find(([known]) => known === name)?.[1];
    if (!check) throw new Error(name.startsWith('holdfast.') ? 'leave "holdfast." out' : 'there is no such setting');
    if (!Array.isArray(check)) return check(value);
    if (!Array.isArray(value)) throw new Error('it must be a list, in brackets');
    for (const [index, item] of value.entries()) {
      path[1] = index;
      check[0](item);
    }
  } catch (error) {
    const { findNodeAtLocation, parseTree } = await import('jsonc-parser');
    const tree = parseTree(source, [], { allowTrailingComma: true });
    const offset = (tree && findNodeAtLocation(tree, path)?.offset) ?? 0;
    throw new Error(`"${name}" at line ${countOf('\n', source.slice(0, offset)) + 1}: ${describeError(error)}`);
  }
}

/** Adds to the end of a list, and leaves the user's comments where they are. */
export async function addToSaved(name: keyof Saved, items: unknown[], home = dataFolder()): Promise<void> {
  const { applyEdits, modify } = await import('jsonc-parser');
  const saved = await readSaved(home);
  const place = join(home, OWN_SETTINGS);
  // It may be a link into the user's dotfiles.
  const file = existsSync(place) ? realpathSync(place) : place;
  let source = existsSync(file) ? decodeUnicode(readFileSync(file)) : '{}\n';
  const changes = saved[name] ? items.map((item) => [[name, -1], item] as const) : [[[name], items] as const];
  for (const [path, value] of changes)
    source = applyEdits(
      source,
      modify(source, [...path], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }),
    );
  storeWhole(file, [source]);
}
