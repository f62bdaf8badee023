// The Chat Completions protocol, as OpenAI defined it and as everyone else varies it.

import { Failure } from '../../failure';
import { bodyText, type Fields, fieldsOf, firstCount, listOf, textOf } from '../../json';
import { type HttpClient, httpClient, route } from '../../net/http';
import { addressOf } from '../../net/serverErrors';
import { eventStream } from '../../reply/eventStream';
import type { IncomingReply } from '../../reply/incomingReply';
import type { ModelAccess, ModelRequest, Prices } from '../../types';
import type { Adapter, ReportedLimits } from '../adapter';
import { lessonsFor } from '../lessons';
import { ChunkReader } from './chunks';
import { chunkParser } from './parser';
import { keyHeaders, LESSONS, type Preset, presetFor } from './presets';
import { requestBody } from './request';

const NOT_FOR_CHAT = /embed|rerank|whisper|moderation|dall-e|\btts\b/i;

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
    const reader = eventStream(url, reply, (json) => chunks.read(json), chunkParser());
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
    reportsSize: preset.listsSize,
    takesPrefill: preset.takesPrefill,
    reportedLimits: (signal) => reportedLimits(server, model, signal),
    listModels: (signal) => listModels(server, signal),
  };
}

// What a server says of its models: their names, limits, sizes and prices.

interface Server {
  http: HttpClient;
  baseUrl: string;
  headers: Record<string, string>;
  preset: Preset;
}

export async function listModels({ http, baseUrl, headers }: Server, signal: AbortSignal): Promise<string[]> {
  const url = route(baseUrl, '/models');
  const entries = entriesOf(await http.json({ url, headers }, signal));
  if (!entries) throw new Failure('notFound', `${addressOf(url)} is not a list of models. Check the base URL.`);
  return entries.filter(isForChat).map(({ id }) => textOf(id));
}

/** The size a model was trained with is not its limit: a local server may have loaded it with less. */
export async function reportedLimits(server: Server, model: string, signal: AbortSignal): Promise<ReportedLimits> {
  const { http, baseUrl, headers, preset } = server;
  const ask = (url: URL): Promise<unknown> => http.optionalJson({ url, headers }, signal);
  const [props, list] = await Promise.all([
    preset.hasProps ? ask(besideV1(baseUrl, '/props')) : undefined,
    ask(preset.ownList ? besideV1(baseUrl, preset.ownList) : route(baseUrl, '/models')),
  ]);
  const entry = entryFor(model, entriesOf(list) ?? []);
  return {
    window: firstCount(
      fieldsOf(fieldsOf(props).default_generation_settings).n_ctx,
      fieldsOf(entry.meta).n_ctx,
      windowToLoadWith(entry),
      entry.max_model_len,
      entry.loaded_context_length,
      entry.context_length,
      entry.context_window,
      // Mistral's window. LM Studio, which also gives a state, means the trained size.
      entry.state ? undefined : entry.max_context_length,
    ),
    output: firstCount(
      fieldsOf(entry.top_provider).max_completion_tokens,
      entry.max_completion_tokens,
      entry.max_output_tokens,
    ),
    notLoaded:
      entry.state === 'not-loaded' || /loading|unloaded/.test(textOf(fieldsOf(entry.status).value)) || undefined,
    slots: firstCount(fieldsOf(props).total_slots),
    size: firstCount(fieldsOf(entry.meta).n_params),
    prices: preset.listsPrices ? pricesOf(fieldsOf(entry.pricing)) : undefined,
  };
}

/** llama.cpp's router lists the arguments that it starts a model with. Slots share the size unless their cache is one. */
function windowToLoadWith({ status }: Fields): number {
  const args = listOf(fieldsOf(status).args).map(textOf);
  const after = (...flags: string[]): number => Number(args.find((_, at) => flags.includes(args[at - 1] ?? '')));
  const slots = args.includes('--kv-unified') ? 1 : (firstCount(after('--parallel', '-np')) ?? 1);
  return Math.floor(after('--ctx-size', '-c') / slots);
}

function besideV1(baseUrl: string, path: string): URL {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/(\/v1)?\/?$/, '') + path;
  return url;
}

function entriesOf(list: unknown): Fields[] | undefined {
  const { data = list } = fieldsOf(list);
  // Ollama's list is null until it has a model.
  return Array.isArray(data) || data === null ? listOf(data).map(fieldsOf) : undefined;
}

function entryFor(model: string, entries: Fields[]): Fields {
  // A server with one model answers to any name.
  if (entries.length === 1) return fieldsOf(entries[0]);
  const named = (name: string): Fields | undefined =>
    entries.find(({ id, aliases }) => id === name || listOf(aliases).includes(name));
  // OpenRouter takes routing suffixes that it does not list.
  return fieldsOf(named(model) ?? named(model.replace(/:(?:nitro|floor|online)$/, '')));
}

function isForChat({ id, capabilities, supported_parameters: parameters }: Fields): boolean {
  const can = fieldsOf(capabilities);
  if ([can.completion_chat, can.chat_completion, can.function_calling].includes(false)) return false;
  if (Array.isArray(parameters) && !parameters.includes('tools')) return false;
  return textOf(id) !== '' && !NOT_FOR_CHAT.test(textOf(id));
}

function pricesOf({ prompt, completion, input_cache_read, input_cache_write }: Fields): Prices | undefined {
  const [input, output, cached, cacheWrite] = [prompt, completion, input_cache_read, input_cache_write].map(perMillion);
  return input === undefined || output === undefined ? undefined : { input, output, cached, cacheWrite };
}

/** A price that depends on the routing is listed as -1. */
function perMillion(perToken: unknown): number | undefined {
  const dollars = Number.parseFloat(String(perToken)) * 1e6;
  return dollars >= 0 ? Number(dollars.toPrecision(12)) : undefined;
}
