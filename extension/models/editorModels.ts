// The extension's end of the bridge to `vscode.lm`.
import * as vscode from 'vscode';
import { describeError, errorCode } from '../../core/base/errors';
import type { EditorFailure, EditorPart, EditorRequest } from '../../core/models/providers/vscode/bridge';
import type { Message } from '../../core/models/types';
import type { AgentApi, EditorApi } from '../../core/protocol/agent';
import type { Handlers, Remote } from '../../core/protocol/rpc';

const { User, Assistant } = vscode.LanguageModelChatMessage;

/** Copilot's aliases for its own small jobs. */
const NOT_FOR_CHAT = /^copilot-(?:utility|dictation)/;
/** Copilot's Auto model chooses by the text of the last message, and throws if that holds only results. */
const AFTER_RESULTS = 'Go on with the task.';

type BridgeApi = Pick<EditorApi, 'editorModels' | 'askEditorModel' | 'cancelEditorModel'>;

export function editorModelsApi(agent: Remote<AgentApi>): Handlers<BridgeApi> {
  const running = new Map<string, vscode.CancellationTokenSource>();
  return {
    editorModels: async () =>
      (await vscode.lm.selectChatModels())
        .filter(({ id }) => !NOT_FOR_CHAT.test(id))
        .map((model) => ({
          name: nameOf(model),
          maxInputTokens: model.maxInputTokens,
        })),
    async askEditorModel({ id, ...request }) {
      const cancellation = new vscode.CancellationTokenSource();
      running.set(id, cancellation);
      try {
        return await ask(request, (part) => agent('editorModelPart', { id, part }), cancellation.token);
      } catch (error) {
        return {
          name: error instanceof Error ? error.name : undefined,
          code: errorCode(error),
          message: describeError(error),
        };
      } finally {
        running.delete(id);
      }
    },
    cancelEditorModel: ({ id }) => running.get(id)?.cancel(),
  };
}

async function ask(
  { model: name, request }: EditorRequest,
  pass: (part: EditorPart) => Promise<void>,
  token: vscode.CancellationToken,
): Promise<EditorFailure | null> {
  const model = (await vscode.lm.selectChatModels()).find((candidate) => nameOf(candidate) === name);
  if (!model) return { code: 'NotFound', message: name };
  const options = {
    justification: 'Holdfast uses this model to work on your code.',
    tools: request.tools.map(({ name, description, parameters }) => ({ name, description, inputSchema: parameters })),
    modelOptions: { max_tokens: request.maxOutputTokens, temperature: request.temperature },
  };
  // The stable API has no system role.
  const response = await model.sendRequest(
    [User(request.system), ...request.messages.flatMap(toEditorMessages)],
    options,
    token,
  );
  for await (const part of response.stream) {
    if (part instanceof vscode.LanguageModelTextPart) await pass({ text: part.value });
    if (part instanceof vscode.LanguageModelToolCallPart) await pass({ call: part.name, input: part.input });
    if (part instanceof vscode.LanguageModelDataPart && part.mimeType === 'usage') {
      await pass({ usage: new TextDecoder().decode(part.data) });
    }
  }
  return null;
}

function toEditorMessages(message: Message, index: number, all: Message[]): vscode.LanguageModelChatMessage[] {
  const text = message.text ? [new vscode.LanguageModelTextPart(message.text)] : [];
  if (message.role === 'user') {
    const images = message.images?.map(({ data, mediaType }) =>
      vscode.LanguageModelDataPart.image(Buffer.from(data, 'base64'), mediaType),
    );
    return [User([...text, ...(images ?? [])])];
  }
  const calls = message.calls.map(
    ({ id, name, args }) => new vscode.LanguageModelToolCallPart(id, name, JSON.parse(args)),
  );
  const results = message.calls.map(
    ({ id, result }) => new vscode.LanguageModelToolResultPart(id, [new vscode.LanguageModelTextPart(result)]),
  );
  const prompt = all[index + 1]?.role === 'user' ? [] : [new vscode.LanguageModelTextPart(AFTER_RESULTS)];
  return [Assistant([...text, ...calls]), ...(results.length > 0 ? [User([...results, ...prompt])] : [])];
}

function nameOf({ vendor, id }: vscode.LanguageModelChat): string {
  return `${vendor}/${id}`;
}
