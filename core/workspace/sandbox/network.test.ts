// The sandbox's proxy and loopback. Every server here is the test's own.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { describe, expect, onTestFinished } from 'vitest';
import { inAuto, shell } from '../../../test/support/inAuto';
import { allNeed } from '../../../test/support/missing';
import { call } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';

async function serve(host = '127.0.0.1') {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push([request.method, request.url, request.headers['proxy-authorization']]);
    response.setHeader('content-type', 'text/plain').end('served');
  });
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, host), 'listening');
  const { port } = server.address();
  return { server, seen, port, host: `${host}:${port}`, url: `http://${host}:${port}/` };
}

/** Through the proxy, although the address is on loopback. With -p, curl asks for a tunnel. */
const get = (url, flags = '') => `curl -sS -m 20 --noproxy '' ${flags} ${url}`;
const choose = (choice) => ({ answer: () => ({ choice }) });
const titles = ({ requests }) => requests.map(({ title }) => title);

describe.skipIf(process.platform === 'win32')('the proxy', () => {
  allNeed('sandbox', 'curl');

  test('asks once for a host, however it is reached, and fetch_url shares the answer', async ({ box }) => {
    const { url, host } = await serve();
    const steps = [`${get(url)} & ${get(url, '-p')}; wait`, get(url), call('fetch_url', { url })];
    const user = await inAuto(box, steps, choose('accept'));
    expect(titles(user)).toEqual([`A command wants to reach ${host}.`]);
    expect(user.results).toEqual([
      expect.stringContaining('servedserved'),
      ...Array(2).fill(expect.stringContaining('served')),
    ]);
    expect(titles(await inAuto(box, get(url)))).toHaveLength(1);
  });

  test.for([
    ['a command', (url) => get(url)],
    ['fetch_url', (url) => call('fetch_url', { url })],
  ])('remembers "always" from %s for this project alone', async ([, step], { box }) => {
    const { url } = await serve();
    await inAuto(box, step(url), choose('always'));
    expect(await inAuto(box, get(url))).toMatchObject({ requests: [], told: 'served\n[Exit code 0]' });
    box.write('../other/a', '');
    expect(titles(await inAuto(box, get(url), { host: { roots: [box.path('../other')] } }))).toHaveLength(1);
  });

  test('refuses a denied host without asking again, and says why', async ({ box }) => {
    const { url, host, seen } = await serve();
    const user = await inAuto(box, [get(url), get(url, '-p')]);
    expect([titles(user).length, seen]).toEqual([1, []]);
    for (const told of user.results) expect(told).toContain(`has not allowed the sandbox to reach ${host}`);
  });

  test('does not take Stop for a denial', async ({ box }) => {
    const { url } = await serve();
    const answers = [{ type: 'stop' }, { choice: 'accept' }];
    const user = await inAuto(box, [get(url), get(url)], { answer: () => answers.shift() });
    await user.send();
    expect(user.calls().at(-1).result.text).toBe('served\n[Exit code 0]');
  });

  test('tells the model of an answer that came after the command had given up', async ({ box }) => {
    const { url } = await serve();
    const running = inAuto(box, `${get(url, '-m 0.5')}; touch gave-up`, {
      answer: ({ id }, conversation) =>
        void expect
          .poll(box.list)
          .toContain('gave-up')
          .then(() =>
            setTimeout(() => conversation.handle({ type: 'answer', requestId: id, choice: 'accept' }), 1_500),
          ),
    });
    expect((await running).told).toContain('only after it had ended');
  });

  test("goes through the user's own proxy, whose password the command does not get", async ({ box }) => {
    const [upstream, target] = [await serve(), await serve()];
    upstream.server.on('connect', (request, client) => {
      upstream.seen.push([request.method, request.url, request.headers['proxy-authorization']]);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client
        .on('error', () => client.destroy())
        .pipe(connect(target.port, '127.0.0.1'))
        .pipe(client);
    });
    // Only that proxy knows the name, so nothing looks it up.
    const [host, url] = ['service.invalid:8080', 'http://service.invalid:8080/'];
    const network = async () => ({ proxy: `http://me:dummy@${upstream.host}` });
    const options = { host: { network }, settings: { allowedHosts: [host] } };
    const { told } = await inAuto(box, `${get(url)}; ${get(url, '-p')}; env | grep -c dummy`, options);
    const password = `Basic ${btoa('me:dummy')}`;
    expect(told).toMatch(/^servedserved0/);
    expect(upstream.seen).toEqual([
      ['GET', url, password],
      ['CONNECT', host, password],
    ]);
  });

  test('lets a service of this machine through by its port, and no other', async ({ box }) => {
    const [allowed, other] = [await serve(), await serve()];
    await inAuto(box, `curl -sS ${allowed.url}; curl -sS ${other.url}`, {
      settings: { allowedHosts: [`localhost:${allowed.port}`] },
    });
    expect([allowed.seen.length, other.seen.length]).toEqual([1, 0]);
  });

  test('is not there in plan mode', async ({ box }) => {
    const { url, host, seen } = await serve();
    const user = await inAuto(box, `${get(url)}; curl -sS ${url}`, {
      settings: { readOnly: 'plan', allowedHosts: [host] },
    });
    expect([user.requests, seen]).toEqual([[], []]);
  });
});

const SERVER = `const server = require('http').createServer((_, response) => response.end('from inside'));
server.listen(+process.argv[2], '127.0.0.1', () => {
  require('fs').writeFileSync('port', String(server.address().port));
  console.log('http://localhost:' + server.address().port);
});`;

describe.skipIf(process.platform === 'win32')('a server in the background', () => {
  allNeed('sandbox', 'curl');

  test('is reached by the next command and by the user, until it ends', async ({ box }) => {
    box.write('server.js', SERVER);
    const user = await inAuto(box, [shell('node server.js 0', { background: true }), 'curl -sS localhost:$(cat port)']);
    expect(user.told).toBe('from inside\n[Exit code 0]');
    const row = () => user.session().background[0];
    await expect.poll(() => row().ports).toHaveLength(1);
    const page = () => fetch(`http://127.0.0.1:${row().ports[0] ?? box.read('port')}`).then((answer) => answer.text());
    expect(await page()).toBe('from inside');
    await user.conversation.handle({ type: 'stopCommand', backgroundId: row().id });
    await expect.poll(() => row().ports).toEqual([]);
    await expect(page()).rejects.toThrow();
  });

  test.runIf(process.platform === 'linux')('gets another port outside if its own is taken there', async ({ box }) => {
    const { port } = await serve();
    box.write('server.js', SERVER);
    const user = await inAuto(box, shell(`node server.js ${port}`, { background: true }));
    const ports = () => user.session().background[0].ports;
    await expect.poll(ports).toHaveLength(1);
    expect(await (await fetch(`http://127.0.0.1:${ports()[0]}`)).text()).toBe('from inside');
  });
});
