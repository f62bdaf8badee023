import { checkConfig, checkKey, checkServer, providerNamed } from './config';
import { asFailure, explain, Failure } from './failure';
import { type KnownModel, lookUp } from './limits/catalogue/catalogue';
import { askServer, costOf, findLimits, isLean, learnLoadedWindow } from './limits/limits';
import { givenUp, usualAbilities } from './providers/abilities';
import type { Adapter } from './providers/adapter';
import { recallLessons } from './providers/lessons';
import { streamReply } from './reply/stream';
import type { Model, ModelAccess, ModelConfig, ModelMemory, Timeouts } from './types';
import { rememberKey } from './usedKeys';

export { checkConfig };

const LIST_PATIENCE_SECONDS = 20;

export const DEFAULT_TIMEOUTS: Timeouts = { firstTokenSeconds: 900, idleSeconds: 300 };

/** Throws only for a bad configuration. A server that is down shows as the ending of the first reply. */
export async function connect(given: ModelAccess, signal: AbortSignal, memory?: ModelMemory): Promise<Model> {
  const config = checkConfig(given.config);
  const connection = { ...given, config, apiKey: checkKey(given.apiKey) };
  rememberKey(connection.apiKey);
  const { keyVariables, usualOutput } = providerNamed(config.provider);
  const hosted = keyVariables !== undefined;
  const known = await lookUp(config, hosted);
  const adapter = await adapterFor(connection, known);
  const { limits, prices, reported } = await findLimits(config, adapter, { hosted, known, usualOutput }, signal);
  const dialect = Object.assign(adapter.dialect ?? {}, { ...usualAbilities(known), ...adapter.dialect });
  const keepLessons = memory && recallLessons(memory, { config, dialect, limits, reported });
  return {
    name: config.model,
    limits,
    prices,
    takesPrefill: adapter.takesPrefill,
    lean: isLean(config, reported),
    slots: async (stop) => (await askServer(adapter, stop)).slots,
    async stream(request, emit, stop) {
      const end = await streamReply({ adapter, connection, limits, abilities: dialect, known }, request, emit, stop);
      await learnLoadedWindow(adapter, { limits, reported }, stop);
      const answered = end.ending.kind !== 'failed';
      keepLessons?.(answered);
      if (!answered) return end;
      const reckoned = end.usage && prices && costOf(end.usage, prices);
      const cost = config.prices ? reckoned : (end.cost ?? reckoned);
      const sentences = [...(end.givenUp ?? []), ...givenUp(request, dialect, config)];
      return { ...end, cost, givenUp: sentences.length > 0 ? sentences : undefined };
    },
  };
}

/** The names of a server's chat models. `config.model` may be empty. It rejects with a message fit to show. */
export async function listModels(given: ModelAccess, signal: AbortSignal): Promise<string[]> {
  const connection = { ...given, config: checkServer(given.config), apiKey: checkKey(given.apiKey) };
  const adapter = await adapterFor(connection);
  const seconds = Math.min(LIST_PATIENCE_SECONDS, connection.timeouts.firstTokenSeconds);
  const patience = AbortSignal.timeout(Math.ceil(seconds * 1000));
  try {
    return [...new Set(await adapter.listModels(AbortSignal.any([signal, patience])))];
  } catch (error) {
    signal.throwIfAborted();
    if (patience.aborted) throw new Error(`The server did not list its models in ${seconds} s. Check the base URL.`);
    const failure = asFailure(error);
    // No cause is attached: the server's own words may hold the key.
    throw new Failure(failure.problem, explain(failure, connection.apiKey));
  }
}

/** Having no key is not an error here: local servers, Bedrock and the editor's models work without one. */
export function keyFromEnvironment(
  config: Pick<ModelConfig, 'provider'>,
  env: Record<string, string | undefined>,
): string | undefined {
  const { keyVariables = [] } = providerNamed(config.provider);
  return ['HOLDFAST_API_KEY', ...keyVariables].map((name) => env[name]?.trim()).find(Boolean);
}

async function adapterFor(connection: ModelAccess, known?: KnownModel): Promise<Adapter> {
  const provider = providerNamed(connection.config.provider);
  const isUsualAddress = connection.config.baseUrl === provider.defaultUrl;
  return (await provider.load()).createAdapter({ ...connection, isUsualAddress }, known);
}
