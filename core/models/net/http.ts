import { request as plainRequest } from 'node:http';
import type { RequestOptions } from 'node:https';
import { Failure, withoutValues } from '../failure';
import { parseJson } from '../json';
import type { ModelConfig, Network } from '../types';
import { authorities, identityCheck, type Tls } from './certificates';
import { goesDirect, proxyAgent, proxyFor } from './proxy';
import { addressOf } from './serverErrors';
import { type BodyReader, type HttpRequest, type Path, transfer, wholeBody } from './transfer';

const MAX_DOCUMENT_BYTES = 16 * 1024 * 1024;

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
      await (relay
        ? transferOrRelay(whole, path, { ...network, relay }, reader, signal)
        : transfer(whole, path, reader, signal));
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

async function transferOrRelay(
  request: HttpRequest,
  direct: Path,
  { relay, relayed = new Set() }: Network,
  reader: BodyReader,
  signal: AbortSignal,
): Promise<void> {
  const { origin } = request.url;
  const indirect: Path = { options: {}, send: plainRequest, relay };
  const [first, second] = relayed.has(origin) ? [indirect, direct] : [direct, indirect];
  let began = false;
  const watched: BodyReader = {
    endsByItself: reader.endsByItself,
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
