// One request and its response, as bytes on a connection.
import type { ClientRequest, IncomingMessage, request as plainRequest } from 'node:http';
import type { RequestOptions } from 'node:https';
import { StringDecoder } from 'node:string_decoder';
import { errorCode } from '../../base/errors';
import type { Failure } from '../failure';
import { certificateFailure } from './certificates';
import { type ProxyServer, proxyRefusal, proxyUnreachable } from './proxy';
import { networkFailure, statusFailure } from './serverErrors';

const MAX_ERROR_BYTES = 64 * 1024;

const PART_BYTES = 8 * 1024;
const END_PATIENCE_MS = 1_000;
const STALE_CODES = ['ECONNRESET', 'EPIPE'];

export interface HttpRequest {
  url: URL;
  headers: Record<string, string>;
  /** JSON, unless the headers say otherwise. */
  body?: string;
  /** By default POST with a body, and GET without. */
  method?: string;
}

/** Takes a body as it arrives. Throwing ends the exchange with that error. */
export interface BodyReader {
  /** For a reader that judges the status itself. Returns true when the body is not wanted. */
  begin?(response: IncomingMessage): boolean;
  /** Returns true when no more is wanted. */
  read(bytes: Buffer): boolean;
  end(): void;
  /** Once it wants no more, the server has no more to send either. */
  endsByItself?: boolean;
}

/** How a request gets to its server. */
export interface Path {
  proxy?: ProxyServer;
  options: RequestOptions;
  send: typeof plainRequest;
  /** The editor's relay, if the request goes there. */
  relay?: string;
}

/** Nothing here awaits: text left in the socket's buffer would be lost if the connection dropped. */
export function transfer(asked: HttpRequest, path: Path, reader: BodyReader, signal: AbortSignal): Promise<void> {
  const { url, headers, body, method = body === undefined ? 'GET' : 'POST' } = asked;
  const { proxy, options, send, relay } = path;
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const next = relay ? new URL(relay + encodeURIComponent(url.href)) : url;
    const request = send(next, {
      ...options,
      method,
      headers: { 'user-agent': 'holdfast', ...(body && { 'content-type': 'application/json' }), ...headers },
    });
    let open = true;
    let hasResponse = false;
    const close = (error?: unknown): void => {
      open = false;
      signal.removeEventListener('abort', onAbort);
      if (error === undefined && reader.endsByItself) letEnd(request);
      else request.destroy();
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
    const onError = (error: Error): void => {
      // The server had closed a kept connection just as it was used again.
      const wasStale = open && request.reusedSocket && !hasResponse && STALE_CODES.includes(errorCode(error) ?? '');
      if (wasStale) resolve(transfer(asked, path, reader, signal));
      close(connectionFailure(url, proxy, error));
    };
    signal.addEventListener('abort', onAbort);
    request.on('error', onError);
    // A refused tunnel is replayed as a response, where its 403 would pass for a refused key.
    request.on('proxyConnect', ({ statusCode = 200 }: { statusCode?: number }) => {
      if (proxy && statusCode !== 200) close(proxyRefusal(url, proxy, statusCode));
    });
    request.on('response', (response) => {
      hasResponse = true;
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

/** A connection whose response ends is kept, which saves the next request its handshakes. */
function letEnd(request: ClientRequest): void {
  if (request.destroyed) return;
  request.socket?.unref();
  const patience = setTimeout(() => request.destroy(), END_PATIENCE_MS).unref();
  request.once('close', () => clearTimeout(patience));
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

function connectionFailure(url: URL, proxy: ProxyServer | undefined, error: Error): Failure {
  const peer = proxy ? `${url.origin} (through the proxy ${proxy.origin})` : url.origin;
  return certificateFailure(peer, error) ?? (proxy && proxyUnreachable(proxy, error)) ?? networkFailure(url, error);
}

function errorReader(request: HttpRequest, { statusCode = 0, headers }: IncomingMessage): BodyReader {
  return wholeBody(MAX_ERROR_BYTES, (text) => {
    throw statusFailure(request, statusCode, headers, text);
  });
}

/** Collects a body, or its beginning if it goes on past `maxBytes`. */
export function wholeBody(maxBytes: number, onText: (text: string) => void): BodyReader {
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
