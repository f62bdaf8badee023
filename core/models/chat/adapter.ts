// The Chat Completions protocol, as OpenAI defined it and as everyone else varies it.
import type { Adapter } from '../adapter';
import { eventStream } from '../eventStream';
import { httpClient, route } from '../http';
import type { IncomingReply } from '../incomingReply';
import { bodyText } from '../json';
import { lessonsFor } from '../refusals';
import type { ModelAccess, ModelRequest } from '../types';
import { ChunkReader } from './chunks';
import { LESSONS } from './dialect';
import { listModels, reportedLimits } from './modelList';
import { keyHeaders, presetFor } from './presets';
import { requestBody } from './request';

export function createAdapter(connection: ModelAccess): Adapter {
  const { provider, baseUrl = '', model, extraBody } = connection.config;
  const preset = presetFor(provider);
  const http = httpClient(connection);
  const headers = keyHeaders(preset, connection.apiKey);
  const server = { http, baseUrl, headers, preset };
  const url = route(baseUrl, '/chat/completions');
  const dialect = { ...preset.dialect, marksCache: preset.dialect.marksCache && /claude/i.test(model) };

  async function send(request: ModelRequest, reply: IncomingReply, signal: AbortSignal): Promise<void> {
    const body = bodyText({ ...requestBody(model, request, dialect), ...preset.options(request) }, extraBody);
    const chunks = new ChunkReader(url, reply, request);
    const reader = eventStream(url, reply, (json) => chunks.read(json));
    try {
      await http.exchange({ url, headers, body }, reader, signal);
    } finally {
      chunks.end();
    }
  }

  return {
    send,
    dialect,
    lessons: lessonsFor(dialect, LESSONS),
    reportsPrices: preset.listsPrices,
    reportsSize: preset.hasProps,
    takesPrefill: preset.takesPrefill,
    reportedLimits: (signal) => reportedLimits(server, model, signal),
    listModels: (signal) => listModels(server, signal),
  };
}
