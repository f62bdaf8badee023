// A scripted OpenAI-compatible server on loopback, as strict about history as real servers are.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkHistory, type Message, textOf } from './strictHistory';

/** One request that offered tools. */
export interface Turn {
  index: number;
  /** What the model has been told since its last reply. */
  told: string;
  /** The text of the last `<resume_from>` in `told`. */
  anchor?: string;
  messages: Message[];
  /** The parsed request body. */
  body: RequestBody;
  rawBody: string;
  headers: IncomingHttpHeaders;
  maxTokens?: number;
  promptTokens: number;
  wantsUsage: boolean;
  at: number;
  closedAt?: number;
}

interface RequestBody extends Record<string, unknown> {
  messages: Message[];
  tools?: unknown[];
  max_tokens?: number;
  max_completion_tokens?: number;
  stream_options?: { include_usage?: boolean };
}

export interface Reply {
  reasoning?: string;
  text?: string;
  /** `args` is raw argument text, so it may be cut or malformed. */
  calls?: { name: string; args: string; id?: string }[];
  /** Wire deltas to send in place of the three above. */
  deltas?: object[];
  finish?: string;
  /** The number of output tokens to report. */
  usage?: number;
  end?: 'done' | 'eof' | 'drop' | 'error' | 'hang';
  /** Milliseconds between deltas. Without it they go in one burst. */
  pace?: number;
  /** Awaited between the last delta and the ending. */
  onSent?: () => unknown;
}

export interface Refusal {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

export type Script = (turn: Turn) => Reply | Refusal | Promise<Reply | Refusal>;

export interface ScriptedModel {
  url: string;
  turns: Turn[];
  /** Requests that a real server would refuse, and errors thrown by the script. */
  faults: string[];
  /** Swaps the script. The new one counts `turn.index` from 0; `turns` keeps growing. */
  setScript(script: Script): void;
  close(): void;
}

export interface ServerOptions {
  takesPrefill?: boolean;
  /** Answers the requests that offer no tools. */
  summaries?: Script;
  /** What it tells of itself, as llama.cpp does. */
  props?: object;
  /** What it tells of its model, as llama.cpp does. */
  meta?: object;
}

export async function startModel(firstScript: Script, options: ServerOptions = {}): Promise<ScriptedModel> {
  const { takesPrefill, summaries = () => ({ text: 'Summary.' }), props, meta } = options;
  const turns: Turn[] = [];
  const faults: string[] = [];
  let script = firstScript;
  let turnsBeforeScript = 0;

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const rawBody = await readText(request);
    if (request.url?.endsWith('/v1/models')) {
      return sendJson(response, { status: 200, body: { data: [{ id: 'scripted', meta }] } });
    }
    if (props && request.url === '/props') return sendJson(response, { status: 200, body: props });
    if (!request.url?.endsWith('/chat/completions')) return sendJson(response, { status: 404 });
    const turn = describeTurn(rawBody, request.headers, turns.length - turnsBeforeScript);
    const isPrefilled = takesPrefill && turn.messages.at(-1)?.role === 'assistant';
    checkHistory(isPrefilled ? turn.messages.slice(0, -1) : turn.messages);
    const offersTools = turn.body.tools?.length && turn.body.tool_choice !== 'none';
    const describesTools = textOf(turn.messages[0]).includes('<tool_call>');
    const isSummary = !offersTools && !describesTools;
    if (!isSummary) turns.push(turn);
    response.on('close', () => {
      turn.closedAt = performance.now();
    });
    const reply = await (isSummary ? summaries : script)(turn);
    return 'status' in reply ? sendJson(response, reply) : stream(response, reply, turn);
  }

  const server = createServer((request, response) =>
    answer(request, response).catch(({ message }: Error) => {
      // A client that hangs up while still sending has asked for nothing.
      if (request.complete) faults.push(message);
      sendJson(response, { status: 500, body: { error: { message } } });
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    turns,
    faults,
    setScript(next) {
      script = next;
      turnsBeforeScript = turns.length;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

function describeTurn(rawBody: string, headers: IncomingHttpHeaders, index: number): Turn {
  const body: RequestBody = JSON.parse(rawBody);
  const { messages } = body;
  const told = messages
    .slice(messages.findLastIndex((message) => message.role === 'assistant') + 1)
    .filter((message) => message.role !== 'system')
    .map(textOf)
    .join('\n');
  const close = told.lastIndexOf('</resume_from>');
  const open = told.lastIndexOf('<resume_from>', close);
  return {
    index,
    told,
    anchor: close < 0 || open < 0 ? undefined : told.slice(open + '<resume_from>'.length, close),
    messages,
    body,
    rawBody,
    headers,
    maxTokens: body.max_tokens ?? body.max_completion_tokens,
    promptTokens: Math.ceil(JSON.stringify([messages, body.tools]).length / 4),
    wantsUsage: body.stream_options?.include_usage === true,
    at: performance.now(),
  };
}

function sendJson(response: ServerResponse, { status, headers, body = {} }: Refusal): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

const pieces = (text = ''): string[] => text.match(/.{1,16}/gsu) ?? [];

function deltasOf({ reasoning, text, calls = [] }: Reply, turn: Turn): object[] {
  const opening = (name: string, index: number, id = `call_${turn.index}_${index}`) => ({
    tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }],
  });
  return [
    ...pieces(reasoning).map((piece) => ({ reasoning_content: piece })),
    ...pieces(text).map((piece) => ({ content: piece })),
    ...calls.flatMap(({ name, args, id }, index) => [
      opening(name, index, id),
      ...pieces(args).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
}

const event = (fields: object): string =>
  `data: ${JSON.stringify({ id: 'r', object: 'chat.completion.chunk', model: 'scripted', ...fields })}\n\n`;

const choice = (delta: object, finish: string | null = null): string =>
  event({ choices: [{ index: 0, delta, finish_reason: finish }] });

async function stream(response: ServerResponse, reply: Reply, turn: Turn): Promise<void> {
  const deltas = reply.deltas ?? deltasOf(reply, turn);
  const events = [{ role: 'assistant' }, ...deltas].map((delta) => choice(delta));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const chunk of reply.pace ? events : [events.join('')]) {
    if (response.destroyed) return;
    await new Promise((sent) => response.write(chunk, sent));
    if (reply.pace) await sleep(reply.pace);
  }
  await reply.onSent?.();
  endStream(response, reply, turn, reply.usage ?? deltas.length);
}

function endStream(response: ServerResponse, reply: Reply, turn: Turn, output: number): void {
  switch (reply.end ?? 'done') {
    case 'hang': {
      const pings = setInterval(() => response.write(': ping\n\n'), 200).unref();
      response.on('close', () => clearInterval(pings));
      break;
    }
    case 'drop':
      response.socket?.end();
      break;
    case 'eof':
      response.end();
      break;
    case 'error':
      response.end(event({ choices: [], error: { code: 502, message: 'upstream failed' } }));
      break;
    case 'done': {
      const input = turn.promptTokens;
      const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
      response.write(choice({}, reply.finish ?? (reply.calls || reply.deltas ? 'tool_calls' : 'stop')));
      response.end(`${turn.wantsUsage ? event({ choices: [], usage }) : ''}data: [DONE]\n\n`);
    }
  }
}
