// Ollama's native route. Its OpenAI-style one can neither set the window nor turn off silent truncation.

import { Failure } from '../../failure';
import { bodyText, fieldsOf, firstCount, listOf, textOf } from '../../json';
import { httpClient } from '../../net/http';
import type { IncomingReply } from '../../reply/incomingReply';
import type { ModelAccess, ModelConfig, ModelRequest } from '../../types';
import type { Adapter, ReportedLimits } from '../adapter';
import { lessonsFor } from '../lessons';
import { ChunkReader } from './chunks';
import { jsonLines } from './jsonLines';
import { endpoint, requestBody } from './request';

/** Ollama reserves memory for the whole window, and a model's full one does not fit a laptop. This is enough. */
const LAPTOP_WINDOW = 64_000;
/** Where Ollama leaves calls to llama-server, this is all that it says of one that was cut. */
const CUT_CALL = /returned invalid tool call arguments/i;

export function createAdapter(connection: ModelAccess): Adapter {
  const { model, contextLength, extraBody } = connection.config;
  const http = httpClient(connection);
  const hosted = isHosted(connection.config);
  let shown: unknown;
  const dialect = { logprobs: true };

  /** The answer is kept, since Ollama loads the model again for each new window. */
  async function show(signal: AbortSignal): Promise<unknown> {
    shown ??= await http.optionalJson(endpoint(connection, '/api/show', { model }), signal);
    return shown;
  }

  async function reportedLimits(signal: AbortSignal): Promise<ReportedLimits> {
    const facts = await show(signal);
    // A local Ollama does not tell how many requests it takes at once. Its default is one.
    return { window: contextLength ?? windowIn(facts, hosted), size: sizeIn(facts), slots: hosted ? undefined : 1 };
  }

  async function send(request: ModelRequest, reply: IncomingReply, signal: AbortSignal): Promise<void> {
    const { logprobs } = dialect;
    const context = contextLength ?? windowIn(await show(signal), hosted) ?? LAPTOP_WINDOW;
    const body = bodyText(requestBody(request, { model, window: context, logprobs }), extraBody);
    const chat = { ...endpoint(connection, '/api/chat'), body };
    reply.silentInCalls = !logprobs;
    const chunks = new ChunkReader(chat.url, reply, request.tools);
    const reader = jsonLines(chat.url, (line) => chunks.read(line));
    try {
      await http.exchange(chat, reader, signal);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (!CUT_CALL.test(error.facts.said ?? '')) throw clarified(error, model, context);
      chunks.loseCall();
    } finally {
      chunks.flush();
    }
  }

  async function listModels(signal: AbortSignal): Promise<string[]> {
    const { models } = fieldsOf(await http.json(endpoint(connection, '/api/tags'), signal));
    return listOf(models)
      .map((entry) => textOf(fieldsOf(entry).name))
      .filter((name) => name && !/embed/i.test(name));
  }

  return {
    send,
    dialect,
    lessons: lessonsFor(dialect, [[/logprobs/i, { logprobs: false }]]),
    listModels,
    takesPrefill: !hosted,
    reportsSize: true,
    reportedLimits,
  };
}

/** Ollama's own service, reached directly or through a local server that passes the request on. */
function isHosted({ baseUrl = '', model }: ModelConfig): boolean {
  return /[:-]cloud$/.test(model) || /(?:^|\.)ollama\.com$/.test(new URL(baseUrl).hostname);
}

/** A Modelfile's own `num_ctx` is the user's choice, and a hosted model costs no local memory. */
function windowIn(shown: unknown, hosted: boolean): number | undefined {
  const { model_info, parameters } = fieldsOf(shown);
  const info = fieldsOf(model_info);
  const trained = firstCount(info[`${textOf(info['general.architecture'])}.context_length`]);
  const chosen = firstCount(Number(/^num_ctx\s+(\d+)/m.exec(textOf(parameters))?.[1]));
  if (chosen) return Math.min(chosen, trained ?? chosen);
  return trained && (hosted ? trained : Math.min(trained, LAPTOP_WINDOW));
}

/** Where the exact count is missing, there may be a rounded one such as "352.38M". */
function sizeIn(shown: unknown): number | undefined {
  const { model_info, details } = fieldsOf(shown);
  const [, digits, unit = ''] = /^([\d.]+)([KMBT]?)$/.exec(textOf(fieldsOf(details).parameter_size)) ?? [];
  const rounded = Math.round(Number(digits) * 1_000 ** ['', 'K', 'M', 'B', 'T'].indexOf(unit));
  return firstCount(fieldsOf(model_info)['general.parameter_count'], rounded);
}

/** Adds what Ollama's errors leave out. They carry no codes, so their wording is all there is to go by. */
function clarified(failure: Failure, model: string, context: number): Failure {
  const { problem, message, facts } = failure;
  const said = facts.said ?? '';
  if (problem === 'tooLarge') {
    return new Failure(problem, message, { ...facts, limits: { window: facts.limits?.window ?? context } });
  }
  if (/requires more (system )?memory/.test(said)) {
    const advice = 'Set a smaller context length, or choose a smaller model.';
    return new Failure('setup', `${model} does not fit in memory with a window of ${context} tokens. ${advice}`, facts);
  }
  return failure;
}
