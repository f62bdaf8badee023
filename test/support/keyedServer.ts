// One loopback host with several OpenAI-compatible endpoints, each of which wants its own key.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const chunk = (delta, finish_reason) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;

/** `keys` has the key of each endpoint. The model `coder` answers, and `silent` never does. */
export async function serveForKeys(keys: Record<string, string>) {
  const requests = [];
  /** The replies that `silent` has not been hung up on. */
  const open = new Set();
  const server = createServer(async (request, response) => {
    const [, endpoint] = request.url.split('/');
    const { authorization } = request.headers;
    const body = request.method === 'POST' ? await json(request) : undefined;
    requests.push({ endpoint, authorization, body });
    if (authorization !== `Bearer ${keys[endpoint]}`)
      return response.writeHead(401).end(JSON.stringify({ error: { message: `Not allowed: ${authorization}` } }));
    if (request.url.endsWith('/v1/models')) return response.end('{"data":[{"id":"coder"},{"id":"silent"}]}');
    if (!body) return response.writeHead(404).end();
    if (body.model !== 'silent') return response.end(chunk({ content: `Hello from ${endpoint}.` }, 'stop'));
    open.add(response.on('close', () => open.delete(response)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, requests, open, url: (endpoint) => `${origin}/${endpoint}/v1` };
}
