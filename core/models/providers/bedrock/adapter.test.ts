import { expect, test } from 'vitest';
import { ask, gather, refuses } from '../../wire.test-support.mjs';
import { frameStream } from './frames';
import { delta, event, exception, frame, sends, startCall, stop } from './frames.test-support.mjs';
import { requestBody } from './request';

const config = { provider: 'bedrock', model: 'us.anthropic.claude-sonnet-4-6' };
const GO = { role: 'user', text: 'Go.' };
const CALL = { id: 'call00000', name: 'list_files', args: '{}', result: 'a.txt', failed: false };
const HELLO = delta(0, { text: 'Hello.' });
const DONE = sends(HELLO, stop('end_turn'));
const thought = (index, reasoningContent) => delta(index, { reasoningContent });

test('frames are read wherever the network splits them', () => {
  const bytes = Buffer.concat([delta(0, { text: 'é😀' }), HELLO]);
  for (let size = 1; size <= bytes.length; size++) {
    let text = '';
    const reader = frameStream(new URL('http://127.0.0.1'), (_, event) => {
      text += event.delta.text;
    });
    for (let at = 0; at < bytes.length; at += size) reader.read(bytes.subarray(at, at + size));
    expect(text).toBe('é😀Hello.');
  }
});

test.each([
  ['a changed byte', Buffer.from(HELLO.toString('latin1').replace('Hello', 'Jello'), 'latin1')],
  ['a length of zero', Buffer.alloc(20)],
  ['stray text', Buffer.from('stray text')],
  ['an event that is not JSON', event('contentBlockDelta')],
  ['arguments of no call', delta(1, { toolUse: { input: '{}' } })],
  ['an error frame', frame({ ':message-type': 'error', ':error-code': 'InternalError' })],
  ['a call that the server found malformed', stop('malformed_tool_use')],
])('%s is never skipped', async (_, bytes) => {
  const got = await ask(sends(HELLO, bytes, stop('end_turn')), { config });
  expect(got).toMatchObject({ text: 'Hello.', ending: { kind: 'interrupted', cause: 'error' } });
});

test.each([
  ['a sign-in page', refuses(200, '<html>Sign in</html>'), 'notFound'],
  ['a wrong model id', refuses(400, { message: 'The provided model identifier is invalid.' }), 'notFound'],
  ['a long prompt', sends(exception('validationException', 'Input is too long for requested model.')), 'tooLarge'],
  ['a bad history', sends(exception('validationException', 'Invalid `signature` in `thinking` block')), 'rejected'],
  ['a fault of the model', sends(exception('modelStreamErrorException', 'It failed.')), 'server'],
])('%s is named as that', async (_, answer, problem) => {
  expect((await ask(answer, { config })).ending).toMatchObject({ kind: 'failed', problem });
});

test('throttling inside the stream is waited out', async () => {
  const got = await ask([sends(exception('throttlingException', 'Too many tokens, please wait.')), DONE], { config });
  expect(got).toMatchObject({ text: 'Hello.', ending: { kind: 'normal' } });
  expect(got.waits.map(({ kind }) => kind)).toContain('retry');
});

test("an output limit above the model's is corrected from the error", async () => {
  const message = 'The maximum tokens you requested exceeds the model limit of 512. Try again with a lower value.';
  const { server } = await ask([refuses(400, { message }), DONE], { config });
  expect(server.posts.map(({ body }) => body.inferenceConfig.maxTokens)).toEqual([1000, 512]);
});

test('tokens written to the cache count as input', async () => {
  const usage = { inputTokens: 1, cacheReadInputTokens: 20, cacheWriteInputTokens: 300, outputTokens: 4 };
  const got = await ask(sends(HELLO, stop('end_turn'), event('metadata', { usage })), { config });
  expect(got.usage).toEqual({ input: 321, output: 4, cached: 20, cacheWrite: 300 });
});

test('signed and redacted reasoning goes back unchanged and in its place', async () => {
  const answer = sends(
    thought(0, { text: 'Hm.' }),
    thought(0, { signature: 'one' }),
    delta(1, { text: 'Looking.' }),
    thought(2, { redactedContent: btoa('a') }),
    thought(2, { redactedContent: btoa('b') }),
    startCall(3, 'list_files'),
    stop('tool_use'),
  );
  const { text, reasoning, signed, model, server } = await ask([answer, DONE], { config });
  await gather(model, { request: { messages: [GO, { role: 'assistant', text, reasoning, calls: [CALL], signed }] } });
  expect(server.posts[1].body.messages[1].content).toEqual([
    { reasoningContent: { reasoningText: { text: 'Hm.', signature: 'one' } } },
    { text: 'Looking.' },
    { reasoningContent: { redactedContent: btoa('ab') } },
    { toolUse: { toolUseId: CALL.id, name: 'list_files', input: {} } },
  ]);
});

test.each([
  ['has no signature', [thought(0, { text: 'Hm.' }), stop('end_turn')]],
  ['is from a cut reply', [thought(0, { text: 'Hm.' }), thought(0, { signature: 'one' }), stop('max_tokens')]],
])('reasoning that %s is shown, but not kept to send back', async (_, frames) => {
  expect(await ask(sends(...frames), { config })).toMatchObject({ reasoning: 'Hm.', signed: undefined });
});

test.each([
  ['us.anthropic.claude-sonnet-4-6', 2, true],
  ['anthropic.claude-3-7-sonnet-20250219-v1:0', 2, true],
  ['anthropic.claude-3-5-sonnet-20240620-v1:0', 0, true],
  ['us.amazon.nova-pro-v1:0', 0, false],
  ['arn:aws:bedrock:us-east-1:111122223333:application-inference-profile/abc', 0, false],
])('%s gets only what it is known to accept', (model, cachePoints, streamsArguments) => {
  const tools = [{ name: 't', description: 'd', parameters: {} }];
  const body = JSON.stringify(requestBody(model, { system: 'Be brief.', messages: [GO], tools, maxOutputTokens: 9 }));
  expect(body.split('cachePoint').length - 1).toBe(cachePoints);
  expect(body.includes('fine-grained-tool-streaming')).toBe(streamsArguments);
});

test.each(['us.amazon.nova-pro-v1:0', 'nova-pro'])('%s gets the schema and the effort in the form of Nova', (model) => {
  const tools = [{ name: 't', description: 'd', parameters: { properties: {}, additionalProperties: false } }];
  const body = JSON.stringify(requestBody(model, { system: '', messages: [GO], tools, effort: 'low' }));
  expect(body).toContain('"maxReasoningEffort":"low"');
  expect(body).not.toContain('additionalProperties');
});
