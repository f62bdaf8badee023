import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { call, escaped, inOrder, sampleFile } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';

const FILE = sampleFile(3_000);
const cutWrite = {
  calls: [{ name: 'write_file', args: escaped({ path: 'a.py', content: FILE }).slice(0, 2_000) }],
  finish: 'length',
};

test('a long talk is compacted by itself, and no request outgrows the window', async ({ box }) => {
  const turns = await box.serve((turn) => ({ text: `Reply ${turn.index}. ${'Many words. '.repeat(200)}` }));
  const user = startAgent(box, { config: { contextLength: 8_000 } });
  for (let n = 0; n < 20; n++) await user.send(`Question ${n}.`);
  expect(Math.max(...turns.map(({ promptTokens }) => promptTokens))).toBeLessThanOrEqual((8_000 * 2) / 3);
  expect(turns.at(-1).rawBody).toMatch(/Summary\..*Reply 18\..*Question 19\./s);
  expect(user.session().history[0].text).toBe('Question 0.');
});

test('a waiting draft survives compaction and is finished', async ({ box }) => {
  const rest = (turn) => call('continue_file', { path: 'a.py', content: FILE.slice(FILE.indexOf(turn.anchor)) });
  const turns = await box.serve(inOrder([cutWrite, rest]));
  const user = startAgent(box);
  await user.send('Write the calculator.');
  await user.conversation.handle({ type: 'compact' });
  await user.choose('continue');
  expect(turns[1].messages.map(({ role }) => role)).toEqual(['system', 'user']);
  expect(turns[1].told).toContain('Write the calculator.');
  box.expectFile('a.py', FILE);
});

const refusal = (status, message) => ({ status, body: { error: { message } } });
const SMALL = { config: { contextLength: 8_192 } };
const wordy = (turn) => ({ text: `Reply ${turn.index}. ${'Many words. '.repeat(200)}` });

test.for([
  ['a refused key', refusal(401, 'Unauthorized')],
  ['a dropped connection', { text: 'Half a summ', end: 'drop' }],
  ['a reply that is all reasoning', { reasoning: 'Hm.', finish: 'length' }],
])('/compact changes nothing after %s', async ([, failure], { box }) => {
  await box.serve(() => ({ text: 'The answer is 42.' }), { summaries: () => failure });
  const user = startAgent(box);
  await user.send('What is the answer?');
  const { trim } = user.session();
  expect(await user.conversation.handle({ type: 'compact' })).toBe('failed');
  expect(user.session().trim).toBe(trim);
  expect(user.notes()).toEqual([expect.stringContaining('nothing was changed')]);
});

test('an automatic summary that fails in transit gives nothing up, and one that is refused makes do', async ({
  box,
}) => {
  let failure = refusal(401, 'Unauthorized');
  const turns = await box.serve(wordy, { summaries: () => failure });
  const user = startAgent(box, SMALL);
  for (let n = 0; n < 7; n++) await user.send(`Question ${n}.`);
  expect(turns.at(-1).rawBody).toContain('Reply 0.');
  failure = refusal(400, 'No.');
  await user.send('Go on.');
  expect(user.notes().at(-1)).toContain('excerpts');
  expect(turns.at(-1).rawBody).toContain('Question 0.');
});

test('a conversation larger than the window is summarised in parts, none of it unseen', async ({ box }) => {
  const asked = [];
  const summaries = (turn) => ({ text: `Summary ${asked.push(turn)}.` });
  const turns = await box.serve(wordy, { summaries });
  const config = { contextLength: 200_000 };
  const user = startAgent(box, { config });
  for (let n = 0; n < 15; n++) await user.send(`Question ${n}.`);
  const spent = user.session().spent.input;
  config.contextLength = 8_192;
  await user.conversation.handle({ type: 'compact' });

  const seen = asked.map(({ told }) => told).join('');
  for (let n = 0; n < 15; n++) expect(seen).toContain(`Reply ${n}.`);
  for (const { promptTokens, maxTokens } of asked) {
    expect(promptTokens + maxTokens).toBeLessThanOrEqual(8_192);
    expect(maxTokens, 'room for reasoning').toBeGreaterThan(4_000);
  }
  expect(asked.at(-1).told).toContain(`Summary ${asked.length - 1}.`);
  expect(user.session().spent.input).toBeGreaterThan(spent);
  await user.send('Go on.');
  expect(turns.at(-1).told).toMatch(new RegExp(`Summary ${asked.length}\\..*Question 0\\..*Question 14\\.`, 's'));
});

test('the meter follows a summary, another model and a rewind, as an estimate', async ({ box }) => {
  box.write('CLAUDE.md', 'Be brief.');
  await box.serve(wordy);
  const config = { model: 'first' };
  const user = startAgent(box, { config });
  for (let n = 0; n < 4; n++) await user.send(`Question ${n}.`);
  const full = user.session().meter;
  expect(full).toMatchObject({ estimated: false, instructions: ['CLAUDE.md'] });

  Object.assign(config, { model: 'second', contextLength: 32_000 });
  await user.conversation.handle({ type: 'measure' });
  const switched = user.session().meter;
  expect(switched).toMatchObject({ model: 'second', window: { tokens: 32_000 }, estimated: true });
  await user.conversation.handle({ type: 'rewind', messageId: user.session().history.at(-2).id, files: false });
  const rewound = user.session().meter;
  expect(rewound.tokens).toBeLessThan(switched.tokens);
  await user.conversation.handle({ type: 'compact' });
  expect(user.session().meter).toMatchObject({ estimated: true, parts: { replies: 0 } });
  expect(user.session().meter.tokens).toBeLessThan(rewound.tokens);
});
