// What the conformance suite must know of a protocol, and the loopback server that speaks it.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { connect } from '../../core/models/connect';
import type { Model, ModelConfig } from '../../core/models/types';
import type { Usage } from '../../core/session/types';

export const KEY = 'dummy-key-123';
export const LIMITS = { maxOutputTokens: 4000, contextLength: 90_000, tools: 'full' };

/** One reply, in no protocol's terms. Its parts are sent in the order of these fields. */
export interface Script {
  reasoning?: string;
  text?: string;
  /** A `cut` call is the last, and its `args` are only the beginning of some JSON. */
  calls?: { name: string; args: string; cut?: boolean }[];
  usage: Usage;
  /**
   * `length`: the output limit. `filtered`: the content filter. `unknown`: a finish reason that nobody has heard of.
   * `error`: an error inside the stream. `none`: the stream breaks off, and its last part is never closed or signed.
   */
  finish: 'normal' | 'length' | 'filtered' | 'unknown' | 'error' | 'none';
}

export interface Refusal {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
}

/** After a script the response ends, unless the connection is to `drop`, or to `hang` until the client closes it. */
export type Step = { script: Script; after?: 'drop' | 'hang' } | { refusal: Refusal };

export interface Request {
  url?: string;
  headers?: IncomingMessage['headers'];
  body: unknown;
}

export interface Peer {
  model: Model;
  /** Every request for a reply so far. */
  requests: Request[];
  /** How many hanging replies the client has closed. */
  hangUps(): number;
}

/** `drop` is a lost connection, and `eof` a stream that ends with no finish reason. */
export type Feature =
  | 'partialArguments'
  | 'usage'
  | 'cachedUsage'
  | 'reasoning'
  | 'images'
  | 'length'
  | 'filtered'
  | 'unknown'
  | 'error'
  | 'drop'
  | 'eof';

export interface Wire {
  provider: string;
  config?: Partial<ModelConfig>;
  /** Runs once the server listens, before the model is connected. */
  listening?(baseUrl: string): void;
  /** What the protocol cannot express. */
  lacks?: Feature[];
  /** The response body, in pieces. Required unless there is `open`. */
  encode?(script: Script): (string | Uint8Array)[];
  contentType?: string;
  /** Throws if the real server would refuse the request. */
  check(request: Request): void;
  /** The server's answers to a prompt that is too large, and to a history that it will not take. */
  tooLarge?: Refusal & { window?: number };
  badHistory?: Refusal;
  /** Answers a request that is not for a reply, such as one for limits, with JSON. `undefined` passes it on. */
  aside?(request: Request): unknown;
  /** Connects without HTTP, to a model that answers each request with the next step, and has `LIMITS`. */
  open?(steps: Step[], idleSeconds: number): Promise<Peer>;
}

export async function openHttp(wire: Wire, steps: Step[], idleSeconds: number): Promise<Peer> {
  const requests: Request[] = [];
  let hangUps = 0;
  const server = createServer(async (incoming, response) => {
    const text = Buffer.concat(await incoming.toArray()).toString();
    const request = { url: incoming.url, headers: incoming.headers, body: text ? JSON.parse(text) : undefined };
    const aside = wire.aside?.(request);
    if (aside !== undefined) return response.end(JSON.stringify(aside));
    const step = incoming.method === 'POST' ? steps[requests.push(request) - 1] : undefined;
    if (!step) return response.writeHead(404).end();
    if ('script' in step && step.after === 'hang') response.on('close', () => hangUps++);
    answer(wire, step, response);
  });
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close().closeAllConnections());

  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  wire.listening?.(baseUrl);
  const headers = { 'x-team': 'blue' };
  const config = { provider: wire.provider, model: 'm', ...LIMITS, ...wire.config, baseUrl, headers };
  const timeouts = { firstTokenSeconds: 50, idleSeconds };
  const model = await connect({ config, apiKey: KEY, timeouts }, new AbortController().signal);
  return { model, requests, hangUps: () => hangUps };
}

function answer(wire: Wire, step: Step, response: ServerResponse): void {
  if ('refusal' in step) {
    const { status, headers, body } = step.refusal;
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    return;
  }
  response.writeHead(200, { 'content-type': wire.contentType ?? 'text/event-stream' });
  for (const piece of wire.encode(step.script)) response.write(piece);
  if (step.after === 'drop') response.write('', () => response.socket.end());
  else if (step.after !== 'hang') response.end();
}

/** Splits text as a model would, a few characters at a time. */
export function pieces(text = ''): string[] {
  return text.match(/.{1,7}/gsu) ?? [];
}
