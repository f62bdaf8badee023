// Anthropic's Messages protocol, which llama-server and some gateways speak too.

import { bodyText, type Fields, fieldsOf, firstCount, listOf, textOf } from '../../json';
import type { KnownModel } from '../../limits/catalogue/catalogue';
import { httpClient, route } from '../../net/http';
import { eventStream } from '../../reply/eventStream';
import type { IncomingReply } from '../../reply/incomingReply';
import type { ModelAccess, ModelRequest } from '../../types';
import type { Adapter, ReportedLimits } from '../adapter';
import { reportedLimits as localLimits } from '../chat/adapter';
import { presetFor } from '../chat/presets';
import { lessonsFor } from '../lessons';
import { EventReader } from './events';
import { BINDING_BETA, requestBody, thinkingModeOf, usualThinkingMode } from './request';

export function createAdapter(connection: ModelAccess, known?: KnownModel): Adapter {
  const { baseUrl = '', model, extraBody } = connection.config;
  const http = httpClient(connection);
  const url = route(baseUrl, '/messages');
  const headers = { 'anthropic-version': '2023-06-01', ...(connection.apiKey && { 'x-api-key': connection.apiKey }) };
  const lasting = { eagerInput: true };
  // This one is a fact about the conversation, not about the server.
  const passing = { historyChanged: false };
  let description: Fields | undefined;

  /** What the vendor's model route says. It is empty where the server has no such route. */
  async function describeModel(signal: AbortSignal): Promise<Fields> {
    if (description) return description;
    const modelUrl = route(baseUrl, `/models/${encodeURIComponent(model)}`);
    const answer = fieldsOf(await http.optionalJson({ url: modelUrl, headers }, signal));
    if (!signal.aborted) description = answer;
    return answer;
  }

  async function send(request: ModelRequest, reply: IncomingReply, signal: AbortSignal): Promise<void> {
    const dialect = { ...lasting, ...passing };
    const mode = thinkingModeOf(await describeModel(signal)) ?? usualThinkingMode(known, request);
    const body = requestBody(model, request, mode, dialect);
    const beta = body.thinking && dialect.historyChanged && { 'anthropic-beta': BINDING_BETA };
    const events = new EventReader(url, reply);
    const reader = eventStream(url, reply, (json) => events.read(fieldsOf(json)));
    await http.exchange({ url, headers: { ...headers, ...beta }, body: bodyText(body, extraBody) }, reader, signal);
  }

  async function reportedLimits(signal: AbortSignal): Promise<ReportedLimits> {
    const { max_input_tokens, max_tokens } = await describeModel(signal);
    const window = firstCount(max_input_tokens);
    if (window) return { window, output: firstCount(max_tokens) };
    return localLimits({ http, baseUrl, headers, preset: presetFor('llama.cpp') }, model, signal);
  }

  async function listModels(signal: AbortSignal): Promise<string[]> {
    const listUrl = route(baseUrl, '/models');
    listUrl.searchParams.set('limit', '1000');
    const entries = listOf(fieldsOf(await http.json({ url: listUrl, headers }, signal)).data).map(fieldsOf);
    return entries.flatMap(({ id, lifecycle }) => (lifecycle !== 'retired' && textOf(id)) || []);
  }

  const lessons = [
    ...lessonsFor(lasting, [[/eager_input_streaming/, { eagerInput: false }]]),
    ...lessonsFor(passing, [[/bound to a different conversation/, { historyChanged: true }]]),
  ];
  return { send, dialect: lasting, lessons, reportedLimits, listModels };
}
