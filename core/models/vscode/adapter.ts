// The editor's own language models. They show only finished calls, and give no finish reason and no usage.
import type { Adapter } from '../adapter';
import { TOO_LARGE, windowNamedIn } from '../errorWordings';
import { Failure } from '../failure';
import type { IncomingReply } from '../incomingReply';
import type { ModelAccess } from '../types';
import type { EditorFailure, EditorPart } from './bridge';

const FINISHES = { stop: 'stop', length: 'length' } as const;

// Copilot throws these without a code.
const CUT = /response too long|invalid json for tool call/i;
const EXCEEDS_LIMIT = /exceeds token limit/i;

export function createAdapter({ config, editorModels }: ModelAccess): Adapter {
  if (!editorModels) throw new Error('The provider "vscode" works only in the editor.');
  return {
    // The editor's API has no field for it.
    dialect: { takesEffort: false },
    listModels: async () => (await editorModels.list()).map(({ name }) => name),

    async reportedLimits() {
      return { window: (await editorModels.list()).find(({ name }) => name === config.model)?.maxInputTokens };
    },

    async send(request, reply, signal) {
      reply.onlyFinishedCalls = true;
      const failure = await editorModels.send({ model: config.model, request }, (part) => take(reply, part), signal);
      if (failure && !CUT.test(failure.message)) throw classify(failure, config.model);
      // Nothing tells a cut in prose from a cut in a call, and asking for pieces does no harm in either case.
      reply.lostCall = failure !== null;
      reply.finishWith(failure ? 'length' : 'stop', FINISHES);
    },
  };
}

function take(reply: IncomingReply, part: EditorPart): void {
  if ('text' in part) reply.addProse('text', part.text);
  else reply.addArgs(reply.startCall(part.call), JSON.stringify(part.input));
}

function classify({ code, message: said }: EditorFailure, model: string): Failure {
  if (code === 'NotFound')
    return new Failure('notFound', `The editor has no model "${model}". Sign in to its provider, or pick another.`);
  if (code === 'NoPermissions')
    return new Failure('key', 'Holdfast is not allowed to use this model. Allow it when the editor asks.', { said });
  if (code === 'Blocked')
    return new Failure('rateLimit', 'The provider blocked the request; a quota may be used up.', { said });
  if (EXCEEDS_LIMIT.test(said) || TOO_LARGE.test(said)) {
    const limits = { window: windowNamedIn(said) };
    return new Failure('tooLarge', 'The conversation is too large for the model.', { said, limits });
  }
  return new Failure(/\b400\b/.test(said) ? 'rejected' : 'server', "The editor's model reported an error.", { said });
}
