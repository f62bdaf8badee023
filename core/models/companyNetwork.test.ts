// Every server and proxy here is on loopback, which `<-loopback>` sends through the proxy all the same.

import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect as connectSocket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import tls from 'node:tls';
import { afterAll, afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { findOnPath } from '../../scripts/lib/programs.mjs';
import { allNeed } from '../../test/support/missing';
import { authorities } from './net/certificates';
import { proxyFor } from './net/proxy';
import { connectTo, finish, gather, KEY, text } from './wire.test-support.mjs';

const PASSWORD = 'dummy%40pass';
const BASIC = `Basic ${btoa('me:dummy@pass')}`;
const folder = mkdtempSync(join(tmpdir(), 'holdfast-certificates-'));
const own = certificate('own', 'IP:127.0.0.1');
const misnamed = certificate('misnamed', 'DNS:localhost');

allNeed('openssl');
beforeEach(() => {
  for (const name of Object.keys(process.env).filter((name) => /_proxy$/i.test(name))) vi.stubEnv(name, undefined);
  vi.stubEnv('NODE_EXTRA_CA_CERTS', own.path);
});
afterEach(() => vi.unstubAllEnvs());
afterAll(() => rmSync(folder, { recursive: true }));

function certificate(name, subject) {
  const [path, keyPath] = ['pem', 'key'].map((ending) => join(folder, `${name}.${ending}`));
  const options = `req -x509 -nodes -days 1 -newkey rsa:2048 -subj /CN=${name} -addext subjectAltName=${subject}`;
  if (!findOnPath('openssl')) return { path };
  execFileSync('openssl', [...options.split(' '), '-out', path, '-keyout', keyPath], { stdio: 'pipe' });
  return { path, cert: readFileSync(path, 'utf8'), key: readFileSync(keyPath, 'utf8') };
}

async function listen(scheme, identity, onRequest) {
  const { cert, key } = identity;
  const server = scheme === 'https' ? createSecureServer({ cert, key }, onRequest) : createServer(onRequest);
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { server, port, baseUrl: `${scheme}://127.0.0.1:${port}` };
}

async function modelServer(scheme, identity = own) {
  const seen = [];
  const listening = await listen(scheme, identity, (request, response) => {
    seen.push(request.headers);
    response.end(text('Hi') + finish('stop'));
  });
  return { ...listening, seen };
}

/** It leads only to `target`. With a `status` it refuses, and if `silent` it never answers. */
async function proxyTo(target, { scheme = 'http', status = 0, silent = false } = {}) {
  const seen = { requests: [], closed: 0 };
  const address = { host: '127.0.0.1', port: target.port };
  const { server, baseUrl } = await listen(scheme, own, (request, response) => {
    const { method, url, headers } = request;
    seen.requests.push({ url, headers });
    if (status) return response.writeHead(status).end(`Not for ${headers['proxy-authorization']}`);
    request.pipe(
      forward({ ...address, method, path: new URL(url).pathname, headers }, (reply) => reply.pipe(response)),
    );
  });
  server.on('connect', ({ url, headers }, socket) => {
    seen.requests.push({ url, headers });
    socket
      .on('error', () => socket.destroy())
      .on('end', () => socket.destroy())
      .on('close', () => seen.closed++);
    if (silent) return socket.resume();
    if (status) return socket.end(`HTTP/1.1 ${status} No\r\n\r\n`);
    const upstream = connectSocket(address, () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    upstream.on('error', () => socket.destroy());
    socket.on('close', () => upstream.destroy());
    socket.pipe(upstream).pipe(socket);
  });
  const network = { proxy: baseUrl.replace('//', `//me:${PASSWORD}@`), noProxy: ['<-loopback>'] };
  return Object.assign(seen, { server, network });
}

const ask = async (server, network?) => gather(await connectTo(server, { network }));

function expectNamed({ ending }, message) {
  expect(ending).toMatchObject({ kind: 'failed', message: expect.stringMatching(message) });
  expect(ending.message).not.toMatch(/dummy|Basic/);
}

test.each([
  ['http', 'http'],
  ['https', 'http'],
  ['http', 'https'],
  ['https', 'https'],
])('an %s server is reached through an %s proxy', async (serverScheme, scheme) => {
  const server = await modelServer(serverScheme);
  const proxy = await proxyTo(server, { scheme });
  expect(await ask(server, proxy.network)).toMatchObject({ text: 'Hi', ending: { kind: 'normal' } });
  expect(proxy.requests).toMatchObject([{ headers: { 'proxy-authorization': BASIC } }]);
  expect(proxy.requests[0].url).toContain(`127.0.0.1:${server.port}`);
});

test('a tunnel keeps the key from the proxy, and the password from the server', async () => {
  const server = await modelServer('https');
  const proxy = await proxyTo(server);
  vi.stubEnv('HTTPS_PROXY', proxy.network.proxy);
  vi.stubEnv('NO_PROXY', '<-loopback>');
  await ask(server);
  expect(proxy.requests).toHaveLength(1);
  expect(JSON.stringify(proxy.requests)).not.toContain(KEY);
  expect(server.seen[0]).not.toHaveProperty('proxy-authorization');
});

test('a local server is not sent through the proxy', async () => {
  const server = await modelServer('http');
  const proxy = await proxyTo(server);
  expect((await ask(server, { proxy: proxy.network.proxy })).text).toBe('Hi');
  expect(proxy.requests).toEqual([]);
});

test.each([
  ['http', 407, /proxy http:\/\/127.* refused the user name and password.*http\.proxy/],
  ['https', 407, /proxy http:\/\/127.* refused the user name and password.*http\.proxy/],
  ['https', 403, /proxy .* did not connect to 127.*403.*NO_PROXY/],
  ['http', 500, /HTTP 500.*Not for \[header\]/],
])("%s: the proxy's %i is named without its password", async (scheme, status, message) => {
  const server = await modelServer(scheme);
  expectNamed(await ask(server, (await proxyTo(server, { status })).network), message);
});

test.each(['http', 'https'])('%s: a proxy that is down is not taken for the server', async (scheme) => {
  const server = await modelServer(scheme);
  const proxy = await proxyTo(server);
  proxy.server.close();
  expectNamed(await ask(server, proxy.network), /Cannot reach the proxy.*correct the http\.proxy setting/);
});

test('Stop hangs up on a proxy that has not answered', async () => {
  const server = await modelServer('https');
  const proxy = await proxyTo(server, { silent: true });
  const stop = new AbortController();
  proxy.server.on('connect', () => stop.abort());
  const model = await connectTo(server, { network: proxy.network });
  const request = { system: '', messages: [{ role: 'user', text: 'Go.' }], tools: [], maxOutputTokens: 9 };
  expect((await model.stream(request, vi.fn(), stop.signal)).ending).toEqual({ kind: 'stopped' });
  await expect.poll(() => proxy.closed, { timeout: 20_000 }).toBe(1);
});

test.each([
  ['an unknown authority', own, undefined, /not trusted.*NODE_EXTRA_CA_CERTS/],
  ['another name', misnamed, misnamed.path, /is for another name/],
  ['a missing file of authorities', own, join(folder, 'none.pem'), /Cannot read .*none\.pem.*NODE_EXTRA_CA_CERTS/],
])('%s is named, and nothing is sent', async (_name, identity, extra, message) => {
  vi.stubEnv('NODE_EXTRA_CA_CERTS', extra);
  const server = await modelServer('https', identity);
  expectNamed(await ask(server), message);
  expectNamed(await ask(server, (await proxyTo(server)).network), message);
  expect(server.seen).toEqual([]);
});

test('https to a plain server suggests http', async () => {
  const { baseUrl } = await modelServer('http');
  expectNamed(await ask({ baseUrl: baseUrl.replace('http', 'https') }), /try http:\/\//);
});

test("added authorities join Node's own, and the system's only on request", () => {
  const newer = { getCACertificates: (store) => [store] };
  expect(authorities(newer, { systemCertificates: true })).toEqual(['default', 'system', own.cert]);
  expect(authorities(newer, {})).toEqual(['default', own.cert]);
  const older = { rootCertificates: tls.rootCertificates };
  expect(authorities(older, { systemCertificates: true })).toEqual([...tls.rootCertificates, own.cert]);
});

// `proxyFor` only chooses, so these names are never looked up.
const [A, B] = ['http://127.0.0.1:1', 'http://127.0.0.1:2'];
const API = 'https://api.example.test';

test.each([
  [API, { proxy: A }, { HTTPS_PROXY: B }, A],
  [API, {}, { https_proxy: A, HTTPS_PROXY: B, ALL_PROXY: B }, A],
  [API, {}, { HTTP_PROXY: A, all_proxy: B }, B],
  [API, {}, { HTTP_PROXY: A }, undefined],
  [API, {}, { HTTPS_PROXY: '127.0.0.1:1' }, A],
  [API, { proxy: A }, { no_proxy: 'other.test, example.test' }, undefined],
  [API, { proxy: A }, { NO_PROXY: '*' }, undefined],
  [API, { proxy: A }, { NO_PROXY: 'ample.test,example.test:80' }, A],
  [API, { proxy: A, noProxy: ['*.Example.test:443'] }, {}, undefined],
  [API, { proxy: A, noProxy: ['other.test'] }, { NO_PROXY: '*' }, A],
  ['http://localhost:1', { proxy: 'socks5://127.0.0.1:1' }, {}, undefined],
  ['http://[::1]:1', { proxy: A }, {}, undefined],
  ['http://127.0.0.1.example.test', { proxy: A }, {}, A],
])('%s with %j and %j goes through %s', (address, network, env, origin) => {
  expect(proxyFor(new URL(address), network, env)?.origin).toBe(origin);
});

test.each(['socks5://me:dummy@127.0.0.1:1', 'http://me:dummy#1@127.0.0.1:1', 'http://dummy:1/2@127.0.0.1:1'])(
  'the proxy %s is refused without being quoted',
  (address) => {
    expect(() => proxyFor(new URL(API), {}, { ALL_PROXY: address })).toThrow(/^(?!.*dummy).*ALL_PROXY is not an http/);
  },
);
