// What the first run asks of a server: its models, whether one answers, and a download.

import { describeError } from '../base/errors';
import { checkConfig, checkKey, checkServer } from '../models/config';
import { connect, listModels } from '../models/connect';
import { Failure } from '../models/failure';
import { PROVIDERS } from '../models/providers/list';
import type { ModelAccess } from '../models/types';
import type { ServiceApi } from '../protocol/agent';
import type { Handlers } from '../protocol/rpc';
import type { ModelList } from '../protocol/setUp';
import { describeEnding } from '../session/wording';
import { readFile } from '../tools/readFile';
import { toolSpec } from '../tools/toolbox';
import type { Host } from './host';

const LIST_SECONDS = 10;
/** A local server may have to load the model first. */
const TEST_MS = 120_000;

type SetUpApi = Pick<
  ServiceApi,
  'providers' | 'endpointOf' | 'checkModel' | 'listModels' | 'testModel' | 'cancelTest' | 'pullModel' | 'cancelPull'
>;

export function modelSetUp({ editorModels, onPullProgress }: Host): Handlers<SetUpApi> {
  let pulling: AbortController | undefined;
  let testing: AbortController | undefined;
  return {
    providers: () =>
      Object.entries(PROVIDERS).map(([name, { label, defaultUrl, basePath }]) => ({
        name,
        label,
        defaultUrl,
        hasAddress: basePath !== undefined,
      })),
    endpointOf(server) {
      try {
        const { provider, baseUrl = '' } = checkServer({ ...server, model: '' });
        // A query picks a version of the API, or holds a secret. It makes no other endpoint.
        return { endpoint: `${provider} ${baseUrl.replace(/\?.*/, '')}` };
      } catch (error) {
        return { mistake: describeError(error) };
      }
    },
    checkModel({ config, apiKey }) {
      checkConfig(config);
      checkKey(apiKey);
    },
    listModels: (access) => modelsOf({ ...access, editorModels }),
    async testModel(access) {
      testing?.abort();
      testing = new AbortController();
      const { signal } = testing;
      await testModel({ ...access, editorModels }, signal);
      return !signal.aborted;
    },
    cancelTest: () => testing?.abort(),
    async pullModel(access) {
      pulling = new AbortController();
      const { signal } = pulling;
      const { pullModel } = await import('../models/providers/ollama/pull');
      try {
        await pullModel(access, (progress) => onPullProgress?.(progress), signal);
      } catch (error) {
        if (!signal.aborted) throw error;
      }
      return !signal.aborted;
    },
    cancelPull: () => pulling?.abort(),
  };
}

async function modelsOf(access: ModelAccess): Promise<ModelList> {
  const timeouts = { ...access.timeouts, firstTokenSeconds: LIST_SECONDS };
  try {
    return { names: await listModels({ ...access, timeouts }, new AbortController().signal) };
  } catch (error) {
    return { problem: error instanceof Failure ? error.problem : 'setup', message: describeError(error) };
  }
}

/** The first token is proof enough, so the reply is stopped there. */
async function testModel(access: ModelAccess, canceled: AbortSignal): Promise<void> {
  const answered = new AbortController();
  const patience = AbortSignal.timeout(TEST_MS);
  const signal = AbortSignal.any([answered.signal, patience, canceled]);
  const model = await connect(access, signal);
  const messages = [{ role: 'user', text: 'Say OK.' } as const];
  // Some servers take every request but one with tools.
  const request = { system: 'Answer briefly.', messages, tools: [toolSpec(readFile)], maxOutputTokens: 64 };
  const { ending } = await model.stream(request, ({ type }) => type !== 'wait' && answered.abort(), signal);
  if (ending.kind === 'failed') throw new Error(describeEnding(ending));
  if (patience.aborted) throw new Error('The model did not answer within two minutes.');
}
