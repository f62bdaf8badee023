// The only way out of the sandbox: an HTTP proxy that lets through the hosts which the user allows.

import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import {
  type ClientRequest,
  createServer,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  request,
  type ServerResponse,
} from 'node:http';
import { BlockList, connect, isIP, type LookupFunction, type Server, type Socket } from 'node:net';
import { describeError } from '../../base/errors';
import { authorities } from '../../models/net/certificates';
import { type ProxyServer, proxyFor } from '../../models/net/proxy';
import { hostName, hostOf } from '../../protocol/hostRules';
import type { Surroundings } from './sandbox';

type Gate = Pick<Surroundings, 'machine' | 'hosts'>;

class Refusal extends Error {
  constructor(host: string) {
    super(`Holdfast's sandbox does not allow ${host}`);
  }
}

/** Serves the connections that `listener` accepts. Nothing of it keeps this process alive. */
export function serveProxy(listener: Server, gate: Gate): void {
  const proxy = createServer();
  proxy.on('request', (incoming, response) =>
    relay(gate, incoming, response).catch((error: unknown) => {
      if (response.headersSent) return response.destroy();
      const { status, text } = failureOf(error);
      return response.writeHead(status, text, { connection: 'close' }).end(`${text}\n`);
    }),
  );
  proxy.on('connect', (incoming, client: Socket, head) =>
    tunnel(gate, incoming, client, head).catch((error: unknown) => {
      const { status, text } = failureOf(error);
      client.end(
        `HTTP/1.1 ${status} ${text}\r\nconnection: close\r\ncontent-length: ${text.length + 1}\r\n\r\n${text}\n`,
      );
    }),
  );
  listener.unref().on('connection', (client) => proxy.emit('connection', client.unref()));
}

/** Package managers try again after a 502, but give up at once on a 403. */
function failureOf(error: unknown): { status: number; text: string } {
  return {
    status: error instanceof Refusal ? 403 : 502,
    text: describeError(error)
      .replace(/[^ -~]/g, ' ')
      .slice(0, 300),
  };
}

async function relay(gate: Gate, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  const url = new URL(incoming.url ?? '');
  if (url.protocol !== 'http:') throw new Error('An https address needs CONNECT');
  const { 'proxy-connection': _, 'proxy-authorization': __, ...given } = incoming.headers;
  const options = { method: incoming.method, headers: { ...given, host: url.host, connection: 'close' } };
  const way = await wayTo(gate, url);
  const outgoing =
    'proxy' in way
      ? await askProxy(gate, way.proxy, { ...options, path: url.href })
      : request(url, { ...options, ...way, agent: false });
  response.once('close', () => outgoing.destroy());
  outgoing.on('error', () => response.headersSent && response.destroy());
  const [answer] = (await once(incoming.pipe(outgoing), 'response')) as [IncomingMessage];
  answer.on('error', () => response.destroy());
  answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.statusMessage, answer.rawHeaders));
}

async function tunnel(gate: Gate, incoming: IncomingMessage, client: Socket, head: Buffer): Promise<void> {
  client.on('error', () => client.destroy());
  const url = new URL(`https://${incoming.url}`);
  const [way, port] = [await wayTo(gate, url), Number(url.port || 443)];
  let server: Socket;
  if ('proxy' in way) {
    const path = `${url.hostname}:${port}`;
    const asked = await askProxy(gate, way.proxy, { method: 'CONNECT', path, headers: { host: path } });
    const [answer, socket, early] = (await once(asked.end(), 'connect')) as [IncomingMessage, Socket, Buffer];
    server = socket;
    server.unshift(early);
    if (answer.statusCode !== 200) {
      server.destroy();
      throw new Error(`The proxy ${way.proxy.origin} answered ${answer.statusCode}`);
    }
  } else {
    server = connect({ host: bare(url), port, ...way });
    await once(server, 'connect');
  }
  client.write('HTTP/1.1 200 Connected\r\n\r\n');
  server.write(head);
  splice(client, server);
}

/** Joins two connections. A failure of one shows to the other's program as a reset. */
export function splice(a: Socket, b: Socket): void {
  for (const [from, to] of [[a, b] as const, [b, a] as const]) {
    if (from.destroyed) to.destroy();
    from
      .unref()
      .on('error', () => to.destroy())
      .on('close', () => to.destroySoon());
    from.pipe(to);
  }
}

/** Throws unless the host is allowed. A direct connection goes to the addresses that were judged. */
async function wayTo({ hosts, machine }: Gate, url: URL): Promise<{ proxy: ProxyServer } | { lookup: LookupFunction }> {
  const demand = async (host: string): Promise<void> => {
    if (!(await hosts.mayReach(host))) throw new Refusal(host);
  };
  await demand(hostOf(url));
  const proxy = proxyFor(url, await machine.network?.());
  if (proxy) return { proxy };
  const addresses = await lookup(bare(url), { all: true });
  // A name can be made to lead to this machine's own services, which need their own answer.
  const near = isIP(bare(url)) ? undefined : addresses.find(({ address, family }) => isNear(address, family));
  if (near)
    await demand(
      hostName(
        near.family === 6 ? `[${near.address}]` : near.address,
        url.port || (url.protocol === 'https:' ? 443 : 80),
      ),
    );
  return {
    lookup: (_name, { all }, done) =>
      all ? done(null, addresses) : done(null, addresses[0]?.address ?? '', addresses[0]?.family),
  };
}

function isNear(address: string, family: number): boolean {
  const near = new BlockList();
  for (const [network, bits] of [
    ['127.0.0.0', 8],
    ['0.0.0.0', 8],
    ['169.254.0.0', 16],
  ] as const)
    near.addSubnet(network, bits);
  for (const [network, bits] of [
    ['::', 127],
    ['fe80::', 10],
  ] as const)
    near.addSubnet(network, bits, 'ipv6');
  return near.check(address, family === 6 ? 'ipv6' : 'ipv4');
}

function bare({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

/** A request to the user's own proxy. */
async function askProxy(
  { machine }: Gate,
  { origin, authorization }: ProxyServer,
  { headers, ...rest }: { method?: string; path: string; headers: OutgoingHttpHeaders },
): Promise<ClientRequest> {
  const options = {
    ...rest,
    agent: false,
    headers: { ...headers, ...(authorization && { 'proxy-authorization': authorization }) },
  };
  if (!origin.startsWith('https:')) return request(origin, options);
  const [https, tls] = await Promise.all([import('node:https'), import('node:tls')]);
  return https.request(origin, {
    ...options,
    servername: isIP(bare(new URL(origin))) ? '' : new URL(origin).hostname,
    ca: authorities(tls, await machine.network?.()),
  });
}
