// The answers without a piece are those that SmolLM2 gave when it was asked for the rest of a file.
import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { call, inOrder, sampleFile } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';
import { done, says } from '../../models/providers/ollama/wire.test-support.mjs';
import { connectTo, sends, serve } from '../../models/wire.test-support.mjs';

const FILE = sampleFile(3_000);
const AT = FILE.indexOf('speed_20 *') + 5;
const [DRAFT, REST] = [FILE.slice(0, AT), FILE.slice(AT, -1)];

const cutWrite = (content = DRAFT, path = 'a.py') => ({
  calls: [{ name: 'write_file', args: JSON.stringify({ path, content }).slice(0, -2) }],
  finish: 'length',
});
const piece = (content: string) => call('continue_file', { path: 'a.py', content });
const obey = ({ anchor }) => piece(`${anchor}${REST}\n`);
const NO_PIECE = { text: 'The file has been written.' };
const serveLocally = (box, script) => box.serve(script, { takesPrefill: true });
const isPrefilled = ({ messages }) => messages.at(-1).role === 'assistant';

function resuming(box, { provider = 'llama.cpp', ...settings } = {}) {
  return startAgent(box, {
    config: { provider },
    settings: { onCutOff: 'continue', approve: 'edits', ...settings },
    answer: () => ({ choice: 'accept' }),
  });
}

const SLIPS = [
  ['says that it is done', NO_PIECE],
  ['echoes the result of the cut call', ({ told }) => ({ text: `<tool_response>\n${told}\n</tool_response>` })],
  ['puts only the anchor in a code block', ({ anchor }) => ({ text: `\`\`\`\n${anchor}\n\`\`\`` })],
  [
    'spends its output limit on the anchor',
    ({ anchor }) => ({ ...cutWrite(anchor), calls: [{ ...cutWrite(anchor).calls[0], name: 'continue_file' }] }),
  ],
  ['talks until the output limit', { text: 'The draft ends with the draft. '.repeat(30), finish: 'length' }],
];

test.for(SLIPS)('a local model that %s goes on from its draft, with a warning', async ([, slip], { box }) => {
  const turns = await serveLocally(box, inOrder([cutWrite(), slip, { text: REST }]));
  const user = resuming(box);
  expect(await user.send()).toBe('finished');
  box.expectFile('a.py', FILE);
  expect(turns.map(isPrefilled)).toEqual([false, false, true, false]);
  expect(turns[2].body).toMatchObject({
    messages: [...turns[0].messages, { role: 'assistant', content: `a.py:\n\n\`\`\`py\n${DRAFT}` }],
    tools: turns[0].body.tools,
    stop: ['\n```'],
  });
  expect(user.asked[0].cautions).toEqual([expect.stringContaining(`Check line ${DRAFT.split('\n').length}`)]);
});

test.for(SLIPS)('a hosted model that %s gets no prefill, and the draft waits', async ([, slip], { box }) => {
  const turns = await serveLocally(box, inOrder([cutWrite(), slip]));
  const user = resuming(box, { provider: 'openai-compatible' });
  await user.send();
  expect(turns.filter(isPrefilled)).toEqual([]);
  expect([user.session().drafts[0].text, box.list()]).toEqual([DRAFT, []]);
});

test('a model that sends the cut call again is asked once more before the prefill', async ({ box }) => {
  const again = call('write_file', { content: DRAFT, path: 'a.py' });
  const turns = await serveLocally(box, inOrder([cutWrite(), again, again, { text: REST }]));
  await resuming(box).send();
  expect(turns.map(isPrefilled)).toEqual([false, false, false, true, false]);
  box.expectFile('a.py', FILE);
});

test.for([
  ['obeys', [obey]],
  ['mends a wrong piece', [({ anchor }) => piece(anchor), obey]],
  ['reasons', [{ ...NO_PIECE, reasoning: 'Hm.' }]],
  ['loses its connection', [{ text: 'Here', end: 'drop' }]],
])('a local model that %s gets no prefill', async ([, replies], { box }) => {
  const turns = await serveLocally(
    box,
    inOrder([cutWrite(), ...replies], () => ({ ...NO_PIECE, reasoning: 'Hm.' })),
  );
  const user = resuming(box);
  await user.send();
  expect([turns.filter(isPrefilled), user.asked]).toEqual([[], []]);
});

test.for([
  ['a bad request', { status: 400, body: { error: { message: 'Prefill is incompatible with thinking.' } } }],
  ['a server error', { status: 500, body: { error: { message: 'The template failed.' } } }],
  ['an empty reply', { text: '' }],
])('a prefill that meets %s is followed at once by the ordinary request', async ([, refusal], { box }) => {
  const turns = await serveLocally(box, inOrder([cutWrite(), NO_PIECE, refusal, obey]));
  const user = resuming(box);
  expect(await user.send()).toBe('finished');
  expect([turns.map(isPrefilled), user.asked]).toEqual([[false, false, true, false, false], []]);
  box.expectFile('a.py', FILE);
});

test('a server that starts a new reply instead of going on writes nothing', async ({ box }) => {
  await serveLocally(box, inOrder([cutWrite(), NO_PIECE, { text: 'Sure! Here is the file that you asked for.' }]));
  const user = resuming(box, { maxResumes: 2 });
  expect(await user.send()).toBe('cut');
  expect([user.session().drafts[0].text, box.list()]).toEqual([DRAFT, []]);
});

test('a prefilled piece that is cut grows the draft, and white space at the cut is not doubled', async ({ box }) => {
  const second = FILE.indexOf('\treturn', AT + 200) + 1;
  const rest = FILE.slice(FILE.slice(0, second).trimEnd().length, -1);
  const pieces = [{ text: FILE.slice(AT, second), finish: 'length' }, { text: rest }];
  const turns = await serveLocally(box, inOrder([cutWrite(), NO_PIECE, ...pieces]));
  await resuming(box).send();
  expect(turns.map(isPrefilled)).toEqual([false, false, true, true, false]);
  box.expectFile('a.py', FILE);
});

test('a model that never ends its file is stopped by the resume limit', async ({ box }) => {
  const endless = ({ index }) => ({ text: `\nlimit_${index} = 1`, finish: 'length' });
  const turns = await serveLocally(box, inOrder([cutWrite('limit = 0'), NO_PIECE], endless));
  expect(await resuming(box, { maxResumes: 4 }).send()).toBe('cut');
  expect([turns.length, box.list()]).toEqual([5, []]);
});

test('a prefill that repeats one token until the server hangs up is not written', async ({ box }) => {
  await serveLocally(box, inOrder([cutWrite('limit = 1'), NO_PIECE, { text: '0'.repeat(30), end: 'eof' }]));
  expect(await resuming(box, { maxResumes: 2 }).send()).toBe('cut');
  expect(box.list()).toEqual([]);
});

test('Stop during a prefill leaves the draft as it was, and asks nothing more', async ({ box }) => {
  const turns = await serveLocally(box, inOrder([cutWrite(), NO_PIECE, { text: REST, end: 'hang' }]));
  const user = resuming(box);
  const sent = user.send();
  await expect.poll(() => user.session().reply?.calls[0]?.name).toBe('continue_file');
  await user.conversation.handle({ type: 'stop' });
  expect(await sent).toBe('stopped');
  expect([turns.length, user.session().drafts, box.list()]).toMatchObject([3, [{ text: DRAFT, seams: [] }], []]);
});

test('a prefilled request is part of the cost', async ({ box }) => {
  const replies = [cutWrite(), NO_PIECE, { text: REST }, NO_PIECE].map((reply) => ({ ...reply, usage: 100 }));
  await serveLocally(box, inOrder(replies));
  const config = { provider: 'llama.cpp', prices: { input: 0, output: 10_000 } };
  const user = startAgent(box, { config, settings: { onCutOff: 'continue' } });
  await user.send();
  expect(user.session().spent.cost).toBeCloseTo(4);
});

test('once the user has spoken, the conversation is not wound back past their message', async ({ box }) => {
  const turns = await serveLocally(
    box,
    inOrder([cutWrite()], () => NO_PIECE),
  );
  const user = resuming(box, { onCutOff: 'ask' });
  await user.send();
  await user.send('Use metres.');
  await user.choose('continue');
  expect(turns.map(isPrefilled)).toEqual([false, false, false]);
});

test("a Markdown file's own code blocks do not end the prefilled one", async ({ box }) => {
  const [draft, rest] = ['# Backups\n\nInstall the command like', ' this:\n\n```sh\nmake install\n```'];
  const turns = await serveLocally(box, inOrder([cutWrite(draft, 'a.md'), NO_PIECE, { text: rest }]));
  await resuming(box).send();
  expect(turns[2].body.stop).toEqual(['\n````']);
  box.expectFile('a.md', `${draft}${rest}\n`);
});

test('Ollama gets the prefill as a last message, but its hosted models get none', async () => {
  const server = await serve([sends(says('x'), done('stop'))]);
  const ollama = (config) => connectTo(server, { config: { provider: 'ollama', ...config } });
  const local = await ollama({});
  const prefill = { text: 'Begun', stop: 'END' };
  const request = { system: '', messages: [{ role: 'user', text: 'Go.' }], tools: [], maxOutputTokens: 9, prefill };
  await local.stream(request, () => {}, new AbortController().signal);
  expect(server.posts.at(-1).body).toMatchObject({
    messages: [{ role: 'user' }, { role: 'assistant', content: 'Begun' }],
    options: { stop: ['END'] },
  });
  expect([local.takesPrefill, (await ollama({ model: 'large:120b-cloud' })).takesPrefill]).toEqual([true, false]);
});
