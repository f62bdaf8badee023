// `fetch` for libraries that need one. Node's own knows neither the user's proxy nor the system's certificates.
import type { Network } from '../types';
import { httpClient } from './http';
import type { BodyReader, HttpRequest } from './transfer';

const MAX_REDIRECTS = 5;
const WITHOUT_BODY = [204, 205, 304];
/** The other headers may hold a key, and stay with the origin that they were meant for. */
const FOR_ANY_ORIGIN = ['accept', 'content-type'];

export function fetchThrough(network: Network | undefined): typeof fetch {
  return async (input, init) => {
    const asked = new Request(input, init);
    const body = asked.body ? await asked.text() : undefined;
    let request = { url: new URL(asked.url), method: asked.method, headers: Object.fromEntries(asked.headers), body };
    // A Request's own signal stops following the one that it was given once the Request is collected.
    const signal = init?.signal ?? asked.signal;
    for (let redirects = 0; ; redirects++) {
      const response = await send(request, network, signal);
      const location = response.headers.get('location');
      const keepsMethod = request.method === 'GET' ? /^30[12378]$/ : /^30[78]$/;
      const follows =
        asked.redirect === 'follow' && keepsMethod.test(`${response.status}`) && redirects < MAX_REDIRECTS;
      if (!location || !follows) return response;
      const url = new URL(location, request.url);
      const stays = url.origin === request.url.origin;
      if (!stays && body !== undefined) return response;
      await response.body?.cancel();
      const headers = Object.entries(request.headers).filter(([name]) => stays || FOR_ANY_ORIGIN.includes(name));
      request = { ...request, url, headers: Object.fromEntries(headers) };
    }
  };
}

function send(request: HttpRequest, network: Network | undefined, signal: AbortSignal): Promise<Response> {
  return new Promise((resolve, reject) => {
    const canceled = new AbortController();
    let chunks: ReadableStreamDefaultController<Uint8Array>;
    const body = new ReadableStream<Uint8Array>({
      start(controller) {
        chunks = controller;
      },
      cancel: () => canceled.abort(),
    });
    const reader: BodyReader = {
      begin({ statusCode: status = 0, statusMessage: statusText, headersDistinct }) {
        const headers = Object.entries(headersDistinct).map(([name, values = []]) => [name, values.join(', ')]);
        const response = new Response(WITHOUT_BODY.includes(status) ? null : body, {
          status,
          statusText,
          headers: Object.fromEntries(headers),
        });
        resolve(Object.defineProperty(response, 'url', { value: request.url.href }));
        return false;
      },
      read(bytes) {
        chunks.enqueue(bytes);
        return false;
      },
      end: () => chunks.close(),
    };
    httpClient({ config: {}, network })
      .exchange(request, reader, AbortSignal.any([signal, canceled.signal]))
      .catch((cause: unknown) => {
        // This is how `fetch` fails, and its callers tell a lost server by it.
        const error = signal.aborted ? signal.reason : new TypeError('fetch failed', { cause });
        chunks.error(error);
        reject(error);
      });
  });
}
