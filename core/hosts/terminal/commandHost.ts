import { realpathSync } from 'node:fs';
import { modelMemory } from '../../journal/modelMemory';
import { dataFolder } from '../../journal/places';
import { connect, keyFromEnvironment } from '../../models/connect';
import { writeGuarded } from '../../workspace/files/writer';
import type { ConversationHost } from '../../workspace/host';
import type { RunOptions } from './options';
import { confirm } from './terminal';

export const NO_MODEL = 'Name a model with --model, and its server with --base-url or --provider.';

export function commandHost({ model: config, timeouts, settings, encoding }: RunOptions): ConversationHost {
  const apiKey = config && keyFromEnvironment(config, process.env);
  return {
    home: dataFolder(),
    roots: [realpathSync(process.cwd())],
    settings: async () => settings,
    encodingOf: async () => encoding,
    write: writeGuarded,
    confirm,
    async model(signal) {
      if (!config) throw new Error(NO_MODEL);
      return connect({ config, timeouts, apiKey }, signal, modelMemory(dataFolder()));
    },
  };
}
