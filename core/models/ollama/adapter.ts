// Ollama's native route. Its OpenAI-style one can neither set the window nor turn off silent truncation.
import type { Adapter } from '../adapter';
import { Failure } from '../failure';
import { httpClient } from '../http';
import type { IncomingReply } from '../incomingReply';
import { fieldsOf, firstCount, listOf, textOf } from '../json';
import type { ModelAccess, ModelConfig, ModelRequest } from '../types';
import { ChunkReader } from './chunks';
import { endpoint } from './endpoint';
import { jsonLines } from './jsonLines';
import { requestBody } from './request';

/** Ollama sets memory aside for the whole window, and a trained size of 256,000 tokens does not fit a laptop. */
const LAPTOP_WINDOW = 32_768;

export function createAdapter(connection: ModelAccess): Adapter {
  const { model, contextLength } = connection.config;
  const http = httpClient(connection);
  let knownWindow = contextLength;
  const dialect = { logprobs: true };

  /** Settled once, since Ollama loads the model again for each new size. */
  async function findWindow(signal: AbortSignal): Promise<number | undefined> {
    knownWindow ??= windowIn(await http.optionalJson(endpoint(connection, '/api/show', { model }), signal));
    return knownWindow;
  }

  async function send(request: ModelRequest, reply: IncomingReply, signal: AbortSignal): Promise<void> {
    const { logprobs } = dialect;
    const context = (await findWindow(signal)) ?? LAPTOP_WINDOW;
    const chat = endpoint(connection, '/api/chat', requestBody(request, { model, window: context, logprobs }));
    const chunks = new ChunkReader(chat.url, reply, request.tools);
    const reader = jsonLines(chat.url, (line) => chunks.read(line));
    try {
      await http.exchange(chat, reader, signal);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const refusesLogprobs = logprobs && reply.pieces === 0 && /logprobs/i.test(error.facts.said ?? '');
      if (!refusesLogprobs) throw clarified(error, model, context);
      dialect.logprobs = false;
      await send(request, reply, signal);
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
    listModels,
    takesPrefill: !isHosted(connection.config),
    reportedLimits: async (signal) => ({ window: await findWindow(signal) }),
  };
}

/** Ollama's own service, reached directly or through a local server that passes the request on. */
function isHosted({ baseUrl = '', model }: ModelConfig): boolean {
  return /[:-]cloud$/.test(model) || /(?:^|\.)ollama\.com$/.test(new URL(baseUrl).hostname);
}

function windowIn(shown: unknown): number | undefined {
  const info = fieldsOf(fieldsOf(shown).model_info);
  const trained = firstCount(info[`${textOf(info['general.architecture'])}.context_length`]);
  return trained && Math.min(trained, LAPTOP_WINDOW);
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
