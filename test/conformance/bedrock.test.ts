import { expect } from 'vitest';
import { delta, event, exception, startCall, stop } from '../../core/models/providers/bedrock/frames.test-support.mjs';
import { conformance, KEY, pieces } from './suite';

const CLAUDE = 'us.anthropic.claude-sonnet-4-5-20250929-v1:0';
const REASONS = { normal: 'end_turn', length: 'max_tokens', filtered: 'content_filtered', unknown: 'something_new' };

const signatureOf = (text) => Buffer.from(text).toString('base64');
const invalid = (message) => ({
  status: 400,
  headers: { 'x-amzn-errortype': 'ValidationException' },
  body: { message },
});
const idsOf = (field, message) => (message?.content ?? []).flatMap((block) => block[field]?.toolUseId ?? []);

function encode({ reasoning, text, calls = [], usage: { input, output, cached = 0 }, finish }) {
  const signed = finish === 'normal' || text || calls.length > 0;
  const blocks = [
    reasoning &&
      ((index) => [
        ...pieces(reasoning).map((piece) => delta(index, { reasoningContent: { text: piece } })),
        ...(signed ? [delta(index, { reasoningContent: { signature: signatureOf(reasoning) } })] : []),
      ]),
    text && ((index) => pieces(text).map((piece) => delta(index, { text: piece }))),
    ...calls.map(({ name, args }) => (index) => [
      startCall(index, name),
      ...pieces(args).map((piece) => delta(index, { toolUse: { input: piece } })),
    ]),
  ].filter(Boolean);
  const body = [
    event('messageStart', { role: 'assistant' }),
    ...blocks.flatMap((block, index) => [...block(index), event('contentBlockStop', { contentBlockIndex: index })]),
  ];
  if (finish === 'none') return body.slice(0, -1);
  if (finish === 'error') return [...body.slice(0, -1), exception('modelStreamErrorException', 'The model failed.')];
  const usage = { inputTokens: input - cached, cacheReadInputTokens: cached, outputTokens: output };
  const reason = finish === 'normal' && calls.length > 0 ? 'tool_use' : REASONS[finish];
  return [...body, stop(reason), event('metadata', { usage })];
}

function check(model, { url, headers, body }) {
  const { messages, toolConfig, inferenceConfig } = body;
  expect(url).toBe(`/model/${model.replace(':', '%3A')}/converse-stream`);
  expect(headers.authorization).toBe(`Bearer ${KEY}`);
  expect(inferenceConfig.maxTokens).toBeGreaterThan(0);
  expect(messages.at(-1).role).toBe('user');
  expect(JSON.stringify(body)).not.toMatch(/\\ud[89a-f]/);
  if (toolConfig) expect(toolConfig.tools[0].toolSpec.inputSchema.json.type).toBe('object');
  else expect(JSON.stringify(messages)).not.toMatch(/"tool(Use|Result)"/);
  if (model !== CLAUDE) expect(JSON.stringify(body)).not.toMatch(/cachePoint|anthropic_beta|"status"/);
  for (const [index, message] of messages.entries()) {
    expect(message.role).toBe(index % 2 ? 'assistant' : 'user');
    expect(message.content).not.toEqual([]);
    expect(idsOf('toolResult', messages[index + 1])).toEqual(idsOf('toolUse', message));
    const results = idsOf('toolResult', message).length;
    expect(message.content.slice(results).some((block) => block.toolResult)).toBe(false);
    if (model !== CLAUDE && results > 0) expect(message.content).toHaveLength(results);
    message.content.forEach(checkBlock);
  }
}

function checkBlock(block) {
  expect(Object.keys(block)).toHaveLength(1);
  const { text, toolUse, image, reasoningContent } = block;
  if (text !== undefined) expect(text.trim()).not.toBe('');
  if (toolUse) expect(toolUse.input.constructor).toBe(Object);
  if (image) expect(['png', 'jpeg', 'gif', 'webp']).toContain(image.format);
  const thought = reasoningContent?.reasoningText;
  if (thought) expect(thought.signature).toBe(signatureOf(thought.text));
}

for (const model of [CLAUDE, 'mistral.mistral-large-2407-v1:0']) {
  conformance({
    provider: 'bedrock',
    config: { model },
    contentType: 'application/vnd.amazon.eventstream',
    encode,
    check: (request) => check(model, request),
    tooLarge: invalid('Input is too long for requested model.'),
    badHistory: invalid('A conversation must alternate between user and assistant roles.'),
  });
}
