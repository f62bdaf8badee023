import { checkConfig, checkKey, providerNamed } from './config';
import { findLimits } from './limits';
import { streamReply } from './stream';
import type { Connection, Model } from './types';

export { checkConfig };

/** Throws only for a bad configuration. A server that is down shows as the ending of the first reply. */
export async function connect(given: Connection, signal: AbortSignal): Promise<Model> {
  const config = checkConfig(given.config);
  const connection = { ...given, config, apiKey: checkKey(given.apiKey) };
  const { createAdapter } = await providerNamed(config.provider).load();
  const adapter = createAdapter(connection);
  const limits = await findLimits(config, adapter, signal);
  return {
    name: config.model,
    limits,
    stream: (request, emit, stop) => streamReply({ adapter, connection, limits }, request, emit, stop),
  };
}
