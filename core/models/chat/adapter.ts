// The Chat Completions protocol, as OpenAI defined it and as everyone else varies it.
import type { Adapter } from '../adapter';
import { eventStream } from '../eventStream';
import { Failure } from '../failure';
import { httpClient, route } from '../http';
import type { IncomingReply } from '../incomingReply';
import type { Connection, ModelRequest } from '../types';
import { ChunkReader } from './chunks';
import { reportedLimits } from './limits';
import { type Dialect, dialectAfter, requestBody, USUAL_DIALECT } from './request';

export function createAdapter(connection: Connection): Adapter {
  const {
    config: { baseUrl = '', model },
    apiKey,
  } = connection;
  const http = httpClient(connection);
  const url = route(baseUrl, '/chat/completions');
  const headers: Record<string, string> = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
  let dialect: Dialect = USUAL_DIALECT;

  async function send(request: ModelRequest, reply: IncomingReply, signal: AbortSignal): Promise<void> {
    const chunks = new ChunkReader(url, reply, request.tools);
    const body = JSON.stringify(requestBody(model, request, dialect));
    const reader = eventStream(url, (json) => chunks.read(json));
    try {
      await http.exchange({ url, headers, body }, reader, signal);
    } catch (error) {
      const rejected = error instanceof Failure && error.problem === 'rejected' && reply.pieces === 0;
      const other = rejected && dialectAfter(error.facts.said ?? '', dialect);
      if (!other) throw error;
      dialect = other;
      await send(request, reply, signal);
    } finally {
      chunks.flush();
    }
  }

  return { send, reportedLimits: (signal) => reportedLimits(http, baseUrl, model, headers, signal) };
}
