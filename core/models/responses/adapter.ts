// OpenAI's Responses protocol, used without state: the server stores nothing, and each request holds everything.
import type { Adapter } from '../adapter';
import { listModels, reportedLimits } from '../chat/catalog';
import { presetFor } from '../chat/presets';
import { eventStream } from '../eventStream';
import { isRejection } from '../failure';
import { httpClient, route } from '../http';
import type { IncomingReply } from '../incomingReply';
import { fieldsOf } from '../json';
import type { ModelAccess, ModelRequest } from '../types';
import { EventReader } from './events';
import { dialectAfter, requestBody, USUAL_DIALECT } from './request';

/** OpenAI's list does not say what a model is for, so its name is all there is to go by. */
const NOT_FOR_CHAT = /transcribe|audio|realtime|image|sora|davinci|babbage|turbo-instruct/;

export function createAdapter(connection: ModelAccess): Adapter {
  const { baseUrl = '', model } = connection.config;
  const http = httpClient(connection);
  const url = route(baseUrl, '/responses');
  const headers: Record<string, string> = connection.apiKey ? { authorization: `Bearer ${connection.apiKey}` } : {};
  // OpenAI reports no limits, but a local server that speaks its protocol may.
  const server = { http, baseUrl, headers, preset: presetFor('llama.cpp') };
  const dialect = { ...USUAL_DIALECT };

  async function send(request: ModelRequest, reply: IncomingReply, signal: AbortSignal): Promise<void> {
    const body = JSON.stringify(requestBody(model, request, dialect));
    const events = new EventReader(url, reply);
    const reader = eventStream(url, (json) => events.read(fieldsOf(json)));
    try {
      await http.exchange({ url, headers, body }, reader, signal);
    } catch (error) {
      const other = isRejection(error) && reply.pieces === 0 && dialectAfter(error.facts.said ?? '', dialect);
      if (!other) throw error;
      Object.assign(dialect, other);
      await send(request, reply, signal);
    }
  }

  return {
    send,
    dialect,
    listModels: async (signal) => (await listModels(server, signal)).filter((name) => !NOT_FOR_CHAT.test(name)).sort(),
    reportedLimits: (signal) => reportedLimits(server, model, signal),
  };
}
