// OpenAI's Responses protocol, used without state: the server stores nothing, and each request holds everything.

import { bodyText, fieldsOf } from '../../json';
import type { KnownModel } from '../../limits/catalogue/catalogue';
import { httpClient, route } from '../../net/http';
import { eventStream } from '../../reply/eventStream';
import type { IncomingReply } from '../../reply/incomingReply';
import type { ModelAccess, ModelRequest } from '../../types';
import type { Adapter } from '../adapter';
import { listModels, reportedLimits } from '../chat/adapter';
import { keyHeaders, presetFor } from '../chat/presets';
import { lessonsFor } from '../lessons';
import { EventReader } from './events';
import { LESSONS, requestBody, USUAL_DIALECT } from './request';

/** OpenAI's list does not say what a model is for, so its name is all there is to go by. */
const NOT_FOR_CHAT = /transcribe|audio|realtime|image|sora|davinci|babbage|turbo-instruct/;

export function createAdapter(connection: ModelAccess, known?: KnownModel, dialect = { ...USUAL_DIALECT }): Adapter {
  const { provider, baseUrl = '', model, extraBody } = connection.config;
  const http = httpClient(connection);
  const url = route(baseUrl, '/responses');
  const headers = keyHeaders(presetFor(provider), connection.apiKey);
  // OpenAI reports no limits, but a local server that speaks its protocol may.
  const server = { http, baseUrl, headers, preset: presetFor('llama.cpp') };
  // Some models that can reason do not unless they are asked to.
  const usualEffort = known?.efforts.find((level) => level === 'medium');

  async function send(request: ModelRequest, reply: IncomingReply, signal: AbortSignal): Promise<void> {
    const body = bodyText(
      requestBody(model, { ...request, effort: request.effort ?? usualEffort }, dialect),
      extraBody,
    );
    const events = new EventReader(url, reply);
    const reader = eventStream(url, reply, (json) => events.read(fieldsOf(json)));
    await http.exchange({ url, headers, body }, reader, signal);
  }

  return {
    send,
    dialect,
    lessons: lessonsFor(dialect, LESSONS),
    listModels: async (signal) => (await listModels(server, signal)).filter((name) => !NOT_FOR_CHAT.test(name)).sort(),
    reportedLimits: (signal) => reportedLimits(server, model, signal),
  };
}
