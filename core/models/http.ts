import { type IncomingMessage, request as plainRequest } from 'node:http';
import type { RequestOptions } from 'node:https';
import { StringDecoder } from 'node:string_decoder';
import { authorities, certificateFailure, identityCheck, type Tls } from './certificates';
import { Failure, withoutValues } from './failure';
import { parseJson } from './json';
import { goesDirect, type ProxyServer, proxyAgent, proxyFor, proxyRefusal, proxyUnreachable } from './proxy';
import { addressOf, networkFailure, statusFailure } from './serverErrors';
import type { ModelConfig, Network } from './types';

const MAX_ERROR_BYTES = 64 * 1024;
const MAX_DOCUMENT_BYTES = 16 * 1024 * 1024;
const PART_BYTES = 8 * 1024;

export interface HttpRequest {
  url: URL;
  headers: Record<string, string>;
  /** JSON text to POST. Without it the request is a GET. */
  body?: string;
}

/** Takes a body as it arrives. Throwing ends the exchange with that error. */
export interface BodyReader {
  /** For a reader that judges the status itself. Returns true when the body is not wanted. */
  begin?(response: IncomingMessage): boolean;
  /** Returns true when no more is wanted. */
  read(bytes: Buffer): boolean;
  end(): void;
}

/** The one way to reach a server. Each method rejects with a `Failure`, or promptly when `signal` aborts. */
export interface HttpClient {
  /** Sends one request and hands a successful response to `reader`. */
  exchange(request: HttpRequest, reader: BodyReader, signal: AbortSignal): Promise<void>;
  /** Asks for one JSON document. */
  json(request: HttpRequest, signal: AbortSignal): Promise<unknown>;
  /** For a document that the server may not have. Any failure is `undefined`: the next real request reports it. */
  optionalJson(request: HttpRequest, signal: AbortSignal): Promise<unknown>;
}

/** Adds the user's headers, which win over an adapter's, and the proxy and certificates that apply. */
export function httpClient({
  config,
  network,
}: {
  config: Pick<ModelConfig, 'headers'>;
  network?: Network;
}): HttpClient {
  async function exchange(request: HttpRequest, reader: BodyReader, signal: AbortSignal): Promise<void> {
    const path = await pathTo(request.url, network, signal);
    try {
      const whole = { ...request, headers: { ...request.headers, ...config.headers } };
      const relay = path.proxy || goesDirect(request.url, network) ? undefined : network?.relay;
      await (relay ? transferOrRelay(whole, path, relay, reader, signal) : transfer(whole, path, reader, signal));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      throw withoutValues(error, [...Object.values(config.headers ?? {}), path.proxy?.authorization ?? '']);
    }
  }

  async function json(request: HttpRequest, signal: AbortSignal): Promise<unknown> {
    let document: unknown;
    const reader = wholeBody(MAX_DOCUMENT_BYTES, (text) => {
      document = parseJson(text);
    });
    await exchange(request, reader, signal);
    if (document !== undefined) return document;
    throw new Failure('notFound', `${addressOf(request.url)} did not answer with JSON. Check the base URL.`);
  }

  async function optionalJson(request: HttpRequest, signal: AbortSignal): Promise<unknown> {
    try {
      return await json(request, signal);
    } catch (error) {
      if (error instanceof Failure || signal.aborted) return undefined;
      throw error;
    }
  }

  return { exchange, json, optionalJson };
}

/** `base` with `path` added, keeping its query. */
export function route(base: string, path: string): URL {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/$/, '') + path;
  return url;
}

/** How a request gets to its server. */
interface Path {
  proxy?: ProxyServer;
  options: RequestOptions;
  send: typeof plainRequest;
  /** The editor's relay, if the request goes there. */
  relay?: string;
}

async function pathTo(url: URL, network: Network | undefined, signal: AbortSignal): Promise<Path> {
  const proxy = proxyFor(url, network);
  const options: RequestOptions = {};
  let ca: string[] | undefined;
  if (url.protocol === 'https:' || proxy?.origin.startsWith('https:')) {
    const tls: Tls = await import('node:tls');
    ca = authorities(tls, network);
    Object.assign(options, { ca, checkServerIdentity: identityCheck(tls, url) });
  }
  if (proxy) options.agent = await proxyAgent(url, proxy, ca, signal);
  // A local model needs no TLS, and so does not wait for it to load.
  const send = url.protocol === 'https:' ? (await import('node:https')).request : plainRequest;
  return { proxy, options, send };
}

function connectionFailure(url: URL, proxy: ProxyServer | undefined, error: Error): Failure {
  const peer = proxy ? `${url.origin} (through the proxy ${proxy.origin})` : url.origin;
  return certificateFailure(peer, error) ?? (proxy && proxyUnreachable(proxy, error)) ?? networkFailure(url, error);
}

/** Servers that only the editor could reach. */
const relayed = new Set<string>();

async function transferOrRelay(
  request: HttpRequest,
  direct: Path,
  relay: string,
  reader: BodyReader,
  signal: AbortSignal,
): Promise<void> {
  const { origin } = request.url;
  const indirect: Path = { options: {}, send: plainRequest, relay };
  const [first, second] = relayed.has(origin) ? [indirect, direct] : [direct, indirect];
  let began = false;
  const watched: BodyReader = {
    begin: reader.begin?.bind(reader),
    end: () => reader.end(),
    read(bytes) {
      began = true;
      return reader.read(bytes);
    },
  };
  const neverReached = (error: unknown): boolean =>
    !began && error instanceof Failure && error.problem === 'unreachable';
  try {
    await transfer(request, first, watched, signal);
  } catch (error) {
    if (!neverReached(error)) throw error;
    await transfer(request, second, watched, signal).catch((again: unknown) => {
      // The direct attempt is the one that can say why.
      throw neverReached(again) && second.relay ? error : again;
    });
    if (second.relay) relayed.add(origin);
    else relayed.delete(origin);
  }
}

/** Nothing here awaits: text left in the socket's buffer would be lost if the connection dropped. */
function transfer(
  { url, headers, body }: HttpRequest,
  { proxy, options, send, relay }: Path,
  reader: BodyReader,
  signal: AbortSignal,
): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const next = relay ? new URL(relay + encodeURIComponent(url.href)) : url;
    const request = send(next, {
      ...options,
      method: body === undefined ? 'GET' : 'POST',
      headers: { 'user-agent': 'holdfast', ...(body && { 'content-type': 'application/json' }), ...headers },
    });
    let open = true;
    const close = (error?: unknown): void => {
      open = false;
      signal.removeEventListener('abort', onAbort);
      request.destroy();
      if (error === undefined) resolve();
      else reject(error);
    };
    const step = (isLast: () => boolean): void => {
      try {
        if (open && isLast()) close();
      } catch (error) {
        close(error);
      }
    };
    const onAbort = (): void => close(signal.reason);
    const onError = (error: Error): void => close(connectionFailure(url, proxy, error));
    signal.addEventListener('abort', onAbort);
    request.on('error', onError);
    // A refused tunnel is replayed as a response, where its 403 would pass for a refused key.
    request.on('proxyConnect', ({ statusCode = 200 }: { statusCode?: number }) => {
      if (proxy && statusCode !== 200) close(proxyRefusal(url, proxy, statusCode));
    });
    request.on('response', (response) => {
      if (proxy && response.statusCode === 407) close(proxyRefusal(url, proxy, 407));
      const isReadable = reader.begin || (response.statusCode ?? 0) < 300;
      const current = isReadable ? reader : errorReader({ url, headers }, response);
      response.on('error', onError);
      step(() => current.begin?.(response) ?? false);
      response.on('data', (bytes: Buffer) => {
        for (const part of inParts(bytes)) step(() => current.read(part));
      });
      response.on('end', () =>
        step(() => {
          current.end();
          return true;
        }),
      );
    });
    // As a string, a large body would be encoded twice: once to count its bytes, and once to send them.
    request.end(body === undefined ? undefined : Buffer.from(body));
  });
}

/**
 * A full socket buffer would decode to a string so large that V8 gives it pages of its own, and the reader would copy
 * all of it to join it to the unfinished line before. Small parts that end with a line avoid both.
 */
function* inParts(bytes: Buffer): Generator<Buffer> {
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = bytes.indexOf('\n', start + PART_BYTES) + 1 || bytes.length;
    yield bytes.subarray(start, end);
  }
}

function errorReader(request: HttpRequest, { statusCode = 0, headers }: IncomingMessage): BodyReader {
  return wholeBody(MAX_ERROR_BYTES, (text) => {
    throw statusFailure(request, statusCode, headers, text);
  });
}

/** Collects a body, or its beginning if it goes on past `maxBytes`. */
function wholeBody(maxBytes: number, onText: (text: string) => void): BodyReader {
  const decoder = new StringDecoder('utf8');
  let text = '';
  let size = 0;
  return {
    read(bytes) {
      text += decoder.write(bytes);
      size += bytes.length;
      if (size > maxBytes) onText(text);
      return size > maxBytes;
    },
    end: () => onText(text),
  };
}
