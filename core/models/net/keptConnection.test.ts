import { expect, test } from 'vitest';
import { connectTo, finish, gather, serve, text } from '../wire.test-support.mjs';

const WHOLE = `${text('Hi')}${finish('stop')}data: [DONE]\n\n`;

async function askTwice(answers) {
  const ports = [];
  const noted = answers.map((answer) => (response) => {
    ports.push(response.socket.remotePort);
    answer(response);
  });
  const model = await connectTo(await serve(noted));
  await gather(model);
  await new Promise(setImmediate);
  return { ...(await gather(model)), ports };
}

test('the next request goes over the same connection', async () => {
  const { ports } = await askTwice([(response) => response.end(WHOLE)]);
  expect(ports).toEqual([ports[0], ports[0]]);
});

test('a kept connection that the server has closed costs no visible retry', async () => {
  const answer = (response) => response.end(WHOLE);
  const { text, waits, ports } = await askTwice([answer, (response) => response.socket.destroy(), answer]);
  expect([text, waits.map(({ kind }) => kind), ports.length]).toEqual(['Hi', ['firstToken'], 3]);
});

test('a server that does not end its response after the last event is hung up on', async () => {
  const server = await serve([(response) => response.write(WHOLE)]);
  expect((await gather(await connectTo(server))).ending).toEqual({ kind: 'normal' });
  await expect.poll(() => server.closed).toBe(1);
});
