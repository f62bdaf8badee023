// Each server here refuses as a hosted one does, and would go on refusing if nothing changed.
import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { png } from '../../../test/support/png';
import { call, DONE, together } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';

const read = (path) => call('read_file', { path });
const imagesIn = ({ rawBody }) => rawBody.split('data:image/').length - 1;
const refusal = (status, type, message) => ({ status, body: { error: { type, message } } });
const endings = (agent) => agent.session().history.flatMap(({ ending }) => ending?.kind ?? []);

/** Gives the replies in turn to the requests that it does not refuse. */
const refusing = (refuse, replies) => (turn) => refuse(turn) || (replies.shift() ?? DONE);

test('a tall screenshot is not sent, and the model is told why', async ({ box }) => {
  box.write('page.png', png(1200, 9000));
  const turns = await box.serve(refusing(() => false, [read('page.png')]));
  await startAgent(box).send();
  expect([imagesIn(turns[1]), turns[1].told]).toEqual([0, expect.stringContaining('1200 by 9000 pixels')]);
});

test('an image that the server refuses is left out from then on, and the next one is sent', async ({ box }) => {
  box.write('bad.png', png(2, 2));
  box.write('good.png', png(3, 3));
  const refuse = ({ rawBody }) =>
    rawBody.includes(png(2, 2).toString('base64')) && refusal(400, 'invalid_request_error', 'Could not process image');
  const turns = await box.serve(refusing(refuse, [read('bad.png'), DONE, read('good.png')]));
  const agent = startAgent(box);
  await agent.send();
  const before = turns.length;
  await agent.send();
  expect(turns.slice(before).map(imagesIn)).toEqual([0, 1]);
  expect(endings(agent)).toEqual(Array(4).fill('normal'));
  expect(agent.notes()).toEqual([expect.stringContaining('with its images')]);
  await agent.conversation.close();
  expect(startAgent(box, { sessionId: agent.session().id }).session().trim).toEqual(agent.session().trim);
});

test('no request holds more than 20 images that the model has seen', async ({ box }) => {
  const names = Array.from({ length: 24 }, (_, at) => `${at}.png`);
  for (const name of names) box.write(name, png(2500, 2500));
  const replies = [0, 8, 16].map((from) => together(...names.slice(from, from + 8).map(read)));
  const turns = await box.serve(refusing(() => false, replies));
  await startAgent(box).send();
  expect(turns.map(imagesIn)).toEqual([0, 8, 16, 8]);
});

test('a 413 for the bytes of images costs the older images, and neither window nor output', async ({ box }) => {
  for (const name of ['a.png', 'b.png']) box.write(name, png(9, 9, 300_000));
  const refuse = ({ rawBody }) => rawBody.length > 600_000 && refusal(413, 'request_too_large', 'Too large.');
  const turns = await box.serve(refusing(refuse, [read('a.png'), read('b.png')]));
  const agent = startAgent(box);
  await agent.send();
  await agent.send();
  expect(turns.map(imagesIn)).toEqual([0, 1, 2, 1, 1]);
  expect(turns.map(({ maxTokens }) => maxTokens)).toEqual(Array(5).fill(100_000));
});

test('a request that is larger than the tokens of a whole minute is made smaller, not repeated', async ({ box }) => {
  const refuse = ({ promptTokens, maxTokens }) =>
    promptTokens + maxTokens > 30_000 &&
    refusal(
      429,
      'tokens',
      'Request too large for m in organization o on tokens per min (TPM): Limit 30000, Requested 101000.',
    );
  const turns = await box.serve(refusing(refuse, []));
  const agent = startAgent(box, { config: { contextLength: undefined } });
  await agent.send();
  await agent.send();
  expect([endings(agent), turns.length]).toEqual([['normal', 'normal'], 3]);
});
