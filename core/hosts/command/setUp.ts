// The Holdfast that the flags and the saved settings describe, for each host that the command starts.

import { realpathSync } from 'node:fs';
import {
  addToSaved,
  createHoldfast,
  type Holdfast,
  type Host,
  keyFromEnvironment,
  type ModelConfig,
} from '../../index';
import type { Settings } from '../../protocol/settings';
import { placeOf } from '../../protocol/setUp';
import type { Answer, PendingRequest } from '../../session/requests';
import type { RunOptions } from './options';

export const NO_MODEL =
  'Name a model with --model, and its server with --base-url or --provider. Or run "holdfast" alone to save one.';
const RULE_LISTS = ['allowedCommands', 'unsandboxedCommands', 'allowedTools'] as const;

/** All that a host gets of the flags and the saved settings. */
export interface SetUp {
  options: RunOptions;
  create(host?: Partial<Host>): Holdfast;
  /** The answer that a flag has given already. */
  answerTo(request: PendingRequest): Answer | undefined;
  saveModel(model: ModelConfig): Promise<void>;
}

export function holdfastHere(host: Partial<Host> = {}): Holdfast {
  const holdfast = createHoldfast({ roots: [realpathSync(process.cwd())], models: () => [], ...host });
  process.once('exit', () => holdfast.abandon());
  return holdfast;
}

export function setUp(options: RunOptions): SetUp {
  const { models, timeouts, settings, encoding } = options;
  /** HOLDFAST_API_KEY names no server, so it goes only to that of the first model. */
  function keyOf(model: ModelConfig): string | undefined {
    const isFirst = models[0] && placeOf(models[0]) === placeOf(model);
    return keyFromEnvironment(model, isFirst ? process.env : { ...process.env, HOLDFAST_API_KEY: undefined });
  }
  async function saveSettings(changed: Partial<Settings>): Promise<void> {
    for (const list of RULE_LISTS) {
      const added = changed[list]?.filter((rule) => !settings[list].includes(rule)) ?? [];
      if (added.length > 0) await addToSaved(list, added);
    }
    Object.assign(settings, changed);
  }
  return {
    options,
    create: (host) =>
      holdfastHere({
        models: () => models,
        noModel: NO_MODEL,
        access: (model) => ({ timeouts, apiKey: keyOf(model) }),
        settings: () => settings,
        saveSettings,
        encodingOf: async () => encoding,
        ...host,
      }),
    answerTo: ({ kind }) =>
      (kind === 'server' && options.allowMcp) || (kind === 'hooks' && options.allowHooks)
        ? { choice: 'accept' }
        : undefined,
    async saveModel(model) {
      await addToSaved('models', [model]);
      models.push(model);
    },
  };
}
