// The Chat Completions protocol, as OpenAI defined it and as everyone else varies it.
import type { Adapter } from '../adapter';
import { eventStream } from '../eventStream';
import { Failure } from '../failure';
import { httpClient, route } from '../http';
import type { IncomingReply } from '../incomingReply';
import type { ModelAccess, ModelRequest } from '../types';
import { listModels, reportedLimits } from './catalog';
import { ChunkReader } from './chunks';
import { type Dialect, dialectAfter } from './dialect';
import { keyHeaders, presetFor } from './presets';
import { requestBody } from './request';

export function createAdapter(connection: ModelAccess): Adapter {
  const { provider, baseUrl = '', model } = connection.config;
  const preset = presetFor(provider);
  const http = httpClient(connection);
  const headers = keyHeaders(preset, connection.apiKey);
  const server = { http, baseUrl, headers, preset };
  const url = route(baseUrl, '/chat/completions');
  const dialect = { ...preset.dialect };

  /** A refusal may teach us the server's dialect. No body is sent twice, so the corrections come to an end. */
  async function send(request: ModelRequest, reply: IncomingReply, signal: AbortSignal): Promise<void> {
    const bodyIn = (candidate: Dialect): string => JSON.stringify(requestBody(model, request, candidate));
    const refused = new Set<string>();
    for (;;) {
      const body = bodyIn(dialect);
      const chunks = new ChunkReader(url, reply, request);
      const reader = eventStream(url, (json) => chunks.read(json));
      try {
        return await http.exchange({ url, headers, body }, reader, signal);
      } catch (error) {
        if (!(error instanceof Failure) || reply.pieces > 0) throw error;
        refused.add(body);
        const other = dialectAfter(error.facts.said ?? '', dialect);
        if (refused.has(bodyIn(other))) throw error;
        Object.assign(dialect, other);
      } finally {
        chunks.end();
      }
    }
  }

  return {
    send,
    dialect,
    reportsPrices: preset.listsPrices,
    takesPrefill: preset.takesPrefill,
    reportedLimits: (signal) => reportedLimits(server, model, signal),
    listModels: (signal) => listModels(server, signal),
  };
}
