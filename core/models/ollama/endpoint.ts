import { route } from '../http';
import type { Fields } from '../json';
import type { HttpRequest } from '../transfer';
import type { ModelAccess } from '../types';

/** A request to one of Ollama's native routes. Only a hosted Ollama, or one behind a proxy, wants a key. */
export function endpoint({ config, apiKey }: ModelAccess, path: string, body?: Fields): HttpRequest {
  return {
    url: route(config.baseUrl ?? '', path),
    headers: apiKey ? { authorization: `Bearer ${apiKey}` } : {},
    body: body && JSON.stringify(body),
  };
}
