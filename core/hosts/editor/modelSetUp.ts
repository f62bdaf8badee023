// What the first run asks of a server: its models, whether one answers, and a download.
import { connect, listModels } from '../../models/connect';
import { PROVIDERS } from '../../models/providers';
import type { ModelAccess } from '../../models/types';
import type { AgentApi, EditorApi } from '../../protocol/agent';
import type { Handlers, Remote } from '../../protocol/rpc';
import { describeEnding } from '../../session/wording';
import type { ModelBridge } from './modelBridge';

const LIST_MS = 10_000;
/** A local server may have to load the model first. */
const TEST_MS = 120_000;

type SetUpApi = Pick<AgentApi, 'providers' | 'listModels' | 'testModel' | 'pullModel' | 'cancelPull'>;

export function modelSetUp(editor: Remote<EditorApi>, editorModels: ModelBridge): Handlers<SetUpApi> {
  let pulling: AbortController | undefined;
  return {
    providers: () =>
      Object.entries(PROVIDERS).map(([name, { label, defaultUrl, basePath, keyVariables }]) => ({
        name,
        label,
        defaultUrl,
        hasAddress: basePath !== undefined,
        hosted: keyVariables !== undefined,
      })),
    listModels: (access) => listModels({ ...access, editorModels }, AbortSignal.timeout(LIST_MS)),
    testModel: (access) => testModel({ ...access, editorModels }),
    async pullModel(access) {
      pulling = new AbortController();
      const { signal } = pulling;
      const { pullModel } = await import('../../models/ollama/pull');
      try {
        await pullModel(access, (progress) => void editor('pullProgress', progress), signal);
      } catch (error) {
        if (!signal.aborted) throw error;
      }
      return !signal.aborted;
    },
    cancelPull: () => pulling?.abort(),
  };
}

/** The first token is proof enough, so the reply is stopped there. */
async function testModel(access: ModelAccess): Promise<void> {
  const answered = new AbortController();
  const patience = AbortSignal.timeout(TEST_MS);
  const model = await connect(access, patience);
  const messages = [{ role: 'user', text: 'Say OK.' } as const];
  const request = { system: 'Answer briefly.', messages, tools: [], maxOutputTokens: 64 };
  const signal = AbortSignal.any([answered.signal, patience]);
  const { ending } = await model.stream(request, ({ type }) => type !== 'wait' && answered.abort(), signal);
  if (ending.kind === 'failed') throw new Error(describeEnding(ending));
  if (patience.aborted) throw new Error('The model did not answer within two minutes.');
}
