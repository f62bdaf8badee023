// The editor's own language models. They show a call only once they have parsed it, and give no finish reason.

import { Failure } from '../../failure';
import { fieldsOf, listOf, parseJson } from '../../json';
import { TOO_LARGE, windowNamedIn } from '../../net/errorWordings';
import { quotaUsedUp } from '../../net/serverErrors';
import type { IncomingReply } from '../../reply/incomingReply';
import type { ModelAccess, ToolSpec } from '../../types';
import type { Adapter } from '../adapter';
import { usageOf } from '../chat/chunks';
import type { EditorFailure, EditorPart } from './bridge';

const FINISHES = { stop: 'stop', calls: 'calls', length: 'length' } as const;

// Older versions of Copilot throw these, without a code.
const CUT = /response too long|invalid json for tool call/i;
const EXCEEDS_LIMIT = /exceeds token limit/i;

export function createAdapter({ config, editorModels }: ModelAccess): Adapter {
  if (!editorModels) throw new Error('The provider "vscode" works only in the editor.');
  // The editor's API has no field for the effort.
  const dialect = { takesEffort: false, reportsUsage: false };
  return {
    dialect,
    listModels: async () => (await editorModels.list()).map(({ name }) => name),

    async reportedLimits() {
      return { window: (await editorModels.list()).find(({ name }) => name === config.model)?.maxInputTokens };
    },

    async send(request, reply, signal) {
      reply.holdsCallsBack = true;
      const failure = await editorModels.send({ model: config.model, request }, (part) => take(reply, part), signal);
      if (failure && !CUT.test(failure.message)) throw classify(failure, config.model);
      // Newer ones report a cut as a success, but without the usage that ends every other reply.
      const isCut = failure !== null || (dialect.reportsUsage && !reply.usage);
      dialect.reportsUsage ||= reply.usage !== undefined;
      const wasEmptied = !reply.usage && endsWithEmptiedCall(reply, request.tools);
      // Nothing tells a cut in prose from a cut in a call, and asking for pieces does no harm in either case.
      if (isCut || wasEmptied) reply.lostCall = true;
      reply.finishWith(isCut ? 'length' : wasEmptied ? 'calls' : 'stop', FINISHES);
    },
  };
}

function take(reply: IncomingReply, part: EditorPart): void {
  if ('text' in part) reply.addProse('text', part.text);
  else if ('usage' in part) reply.usage = usageOf(fieldsOf(parseJson(part.usage))) ?? reply.usage;
  else reply.addArgs(reply.startCall(part.call), JSON.stringify(part.input));
}

/** Copilot passes on arguments that do not parse as `{}`. */
function endsWithEmptiedCall({ calls }: IncomingReply, tools: ToolSpec[]): boolean {
  const last = calls.at(-1);
  const tool = tools.find(({ name }) => name === last?.name);
  return last?.args === '{}' && listOf(tool?.parameters.required).length > 0;
}

function classify({ name, code, message: said }: EditorFailure, model: string): Failure {
  if (code === 'NotFound')
    return new Failure('notFound', `The editor has no model "${model}". Sign in to its provider, or pick another.`);
  if (code === 'NoPermissions')
    return new Failure('key', 'Holdfast is not allowed to use this model. Allow it when the editor asks.', { said });
  if (name === 'ChatRateLimited')
    return new Failure('rateLimit', 'The provider is limiting requests. Try again later.', {
      said,
      temporary: true,
      retries: 6,
    });
  if (name === 'ChatQuotaExceeded') return new Failure('rateLimit', quotaUsedUp(), { said });
  if (code === 'Blocked')
    return new Failure('rateLimit', 'The provider blocked the request; a quota may be used up.', { said });
  if (EXCEEDS_LIMIT.test(said) || TOO_LARGE.test(said)) {
    const limits = { window: windowNamedIn(said) };
    return new Failure('tooLarge', 'The request is too large for the model.', { said, limits });
  }
  return new Failure(/\b400\b/.test(said) ? 'rejected' : 'server', "The editor's model reported an error.", { said });
}
