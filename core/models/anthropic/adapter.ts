// Anthropic's Messages protocol, which llama-server and some gateways speak too.
import type { Adapter, ReportedLimits } from '../adapter';
import { reportedLimits as localLimits } from '../chat/catalog';
import { presetFor } from '../chat/presets';
import { eventStream } from '../eventStream';
import { isRejection } from '../failure';
import { httpClient, route } from '../http';
import type { IncomingReply } from '../incomingReply';
import { type Fields, fieldsOf, firstCount, listOf, textOf } from '../json';
import type { ModelAccess, ModelRequest } from '../types';
import { EventReader } from './events';
import { dialectAfter, requestBody, USUAL_DIALECT } from './request';
import { BINDING_BETA, thinkingModeOf } from './thinking';

export function createAdapter(connection: ModelAccess): Adapter {
  const { baseUrl = '', model } = connection.config;
  const http = httpClient(connection);
  const url = route(baseUrl, '/messages');
  const headers = { 'anthropic-version': '2023-06-01', ...(connection.apiKey && { 'x-api-key': connection.apiKey }) };
  const lasting = { eagerInput: USUAL_DIALECT.eagerInput };
  // This one is a fact about the conversation, not about the server.
  let { historyChanged } = USUAL_DIALECT;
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
    const dialect = { ...lasting, historyChanged };
    const body = requestBody(model, request, thinkingModeOf(await describeModel(signal)), dialect);
    const beta = body.thinking && dialect.historyChanged && { 'anthropic-beta': BINDING_BETA };
    const events = new EventReader(url, reply);
    const reader = eventStream(url, (json) => events.read(fieldsOf(json)));
    try {
      await http.exchange({ url, headers: { ...headers, ...beta }, body: JSON.stringify(body) }, reader, signal);
    } catch (error) {
      const other = isRejection(error) && reply.pieces === 0 && dialectAfter(error.facts.said ?? '', dialect);
      if (!other) throw error;
      lasting.eagerInput = other.eagerInput;
      historyChanged = other.historyChanged;
      await send(request, reply, signal);
    }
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

  return { send, dialect: lasting, reportedLimits, listModels };
}
