// Google's Gemini API: Interactions, streamGenerateContent, and the model routes.

import { Failure } from '../../failure';
import { bodyText, fieldsOf, firstCount, listOf, textOf } from '../../json';
import type { KnownModel } from '../../limits/catalogue/catalogue';
import { httpClient, route } from '../../net/http';
import { eventStream } from '../../reply/eventStream';
import type { IncomingReply } from '../../reply/incomingReply';
import type { ModelAccess, ModelRequest } from '../../types';
import type { Adapter, ReportedLimits } from '../adapter';
import { lessonsFor } from '../lessons';
import { ChunkReader } from './chunks';
import { interactionBody, StepReader } from './interactions';
import { requestBody } from './request';

/** These answer on the same route, with pictures or speech. */
const NOT_FOR_CHAT = /-(?:image|tts)\b/;
const CANNOT_THINK = /include_?thoughts|thinking_?config(?!\W+thinking)|thinking is not (?:supported|enabled)/i;

export function createAdapter(connection: ModelAccess, known?: KnownModel): Adapter {
  const { baseUrl = '', model, extraBody } = connection.config;
  const http = httpClient(connection);
  // Never in the address, which proxies log.
  const headers: Record<string, string> = connection.apiKey ? { 'x-goog-api-key': connection.apiKey } : {};
  const modelPath = `/models/${encodeURIComponent(shortName(model))}`;
  const dialect = { includeThoughts: true };
  // A gateway may not have the newer API, and `extraBody` is written in the terms of the older.
  const interacts = connection.isUsualAddress && !extraBody;

  async function send(request: ModelRequest, reply: IncomingReply, signal: AbortSignal): Promise<void> {
    if (!interacts) return generate(request, reply, signal);
    try {
      await interact(request, reply, signal);
    } catch (error) {
      // Only the older API has every model, a documented stand-in for a lost signature, and refusals that say why.
      const isRefusal = error instanceof Failure && ['rejected', 'notFound'].includes(error.problem);
      if (!isRefusal || reply.pieces > 0) throw error;
      await generate(request, reply, signal);
    }
  }

  async function interact(request: ModelRequest, reply: IncomingReply, signal: AbortSignal): Promise<void> {
    const url = route(baseUrl, '/interactions');
    const steps = new StepReader(url, reply);
    const body = JSON.stringify(interactionBody(shortName(model), request, dialect.includeThoughts));
    await http.exchange(
      { url, headers, body },
      eventStream(url, reply, (json) => steps.read(json)),
      signal,
    );
  }

  async function generate(request: ModelRequest, reply: IncomingReply, signal: AbortSignal): Promise<void> {
    const url = route(baseUrl, `${modelPath}:streamGenerateContent`);
    url.searchParams.set('alt', 'sse');
    const chunks = new ChunkReader(url, reply, request.maxOutputTokens);
    const body = bodyText(requestBody(request, { ...dialect, budget: known?.budget }), extraBody);
    const reader = eventStream(url, reply, (json) => chunks.read(json));
    await http.exchange({ url, headers, body }, reader, signal);
  }

  async function reportedLimits(signal: AbortSignal): Promise<ReportedLimits> {
    const entry = fieldsOf(await http.optionalJson({ url: route(baseUrl, modelPath), headers }, signal));
    return { window: firstCount(entry.inputTokenLimit), output: firstCount(entry.outputTokenLimit) };
  }

  async function listModels(signal: AbortSignal): Promise<string[]> {
    const url = route(baseUrl, '/models');
    url.searchParams.set('pageSize', '1000');
    const names: string[] = [];
    const tokens = new Set<string>();
    for (;;) {
      const page = fieldsOf(await http.json({ url, headers }, signal));
      names.push(...chatModels(page.models));
      const token = textOf(page.nextPageToken);
      if (!token || tokens.has(token)) return names;
      tokens.add(token);
      url.searchParams.set('pageToken', token);
    }
  }

  const lessons = lessonsFor(dialect, [[CANNOT_THINK, { includeThoughts: false }]]);
  return { send, dialect, lessons, reportedLimits, listModels };
}

function chatModels(models: unknown): string[] {
  return listOf(models)
    .map(fieldsOf)
    .filter((entry) => listOf(entry.supportedGenerationMethods).includes('generateContent'))
    .map((entry) => shortName(textOf(entry.name)))
    .filter((name) => !NOT_FOR_CHAT.test(name));
}

function shortName(model: string): string {
  return model.replace(/^models\//, '');
}
