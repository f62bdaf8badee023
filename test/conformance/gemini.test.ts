import { expect } from 'vitest';
import { event } from '../../core/models/wire.test-support.mjs';
import { conformance, KEY, pieces } from './suite';

const SIGNATURE = 'c2lnbmVk';
const REASONS = { normal: 'STOP', length: 'MAX_TOKENS', filtered: 'SAFETY', unknown: 'SOMETHING_NEW' };

const chunk = (...parts) => event({ candidates: [{ content: { role: 'model', parts } }] });
const invalid = (message) => ({ status: 400, body: { error: { code: 400, message, status: 'INVALID_ARGUMENT' } } });
const partsWith = (field, content) => (content?.parts ?? []).filter((part) => part[field]);
const namesOf = (field, content) => partsWith(field, content).map(({ [field]: { id, name } }) => ({ id, name }));

function encode({ reasoning, text, calls = [], usage, finish }) {
  const body = [
    ...pieces(reasoning).map((piece) => chunk({ text: piece, thought: true })),
    ...pieces(text).map((piece) => chunk({ text: piece })),
    ...calls.map(({ name, args }, index) =>
      chunk({
        functionCall: { id: `fc${index}`, name, args: JSON.parse(args) },
        thoughtSignature: index === 0 ? SIGNATURE : undefined,
      }),
    ),
  ];
  if (finish === 'none') return body;
  if (finish === 'error') return [...body, event({ error: { code: 500, message: 'Internal.', status: 'INTERNAL' } })];
  const thoughtSignature = finish === 'normal' && calls.length === 0 ? SIGNATURE : undefined;
  const content = { role: 'model', parts: [{ text: '', thoughtSignature }] };
  const usageMetadata = {
    promptTokenCount: usage.input,
    cachedContentTokenCount: usage.cached,
    candidatesTokenCount: usage.output - 2,
    thoughtsTokenCount: 2,
  };
  return [...body, event({ candidates: [{ content, finishReason: REASONS[finish] }], usageMetadata })];
}

function check({ url, headers, body: { contents, tools, generationConfig } }) {
  expect(url).toBe('/v1beta/models/m:streamGenerateContent?alt=sse');
  expect(headers['x-goog-api-key']).toBe(KEY);
  expect(generationConfig.maxOutputTokens).toBeGreaterThan(0);
  if (tools) expect(tools[0].functionDeclarations[0].parametersJsonSchema.type).toBe('object');
  expect([contents[0].role, contents.at(-1).role]).toEqual(['user', 'user']);
  for (const [index, content] of contents.entries()) {
    expect(content.parts).not.toEqual([]);
    expect(namesOf('functionResponse', contents[index + 1])).toEqual(namesOf('functionCall', content));
    if (content.role === 'model') expect(contents[index - 1].role).toBe('user');
    const [firstCall] = partsWith('functionCall', content);
    if (firstCall) expect(firstCall.thoughtSignature).toBeDefined();
    content.parts.forEach(checkPart);
  }
}

function checkPart({ thoughtSignature, ...data }) {
  expect([undefined, SIGNATURE, 'skip_thought_signature_validator']).toContain(thoughtSignature);
  expect(Object.values(data).map(Boolean)).toEqual([true]);
  expect(JSON.stringify(data)).not.toMatch(/\\ud[89a-f]/);
  if (data.functionCall) expect(data.functionCall.args.constructor).toBe(Object);
  if (data.functionResponse) expect(data.functionResponse.response.constructor).toBe(Object);
}

conformance({
  provider: 'gemini',
  lacks: ['partialArguments'],
  encode,
  check,
  tooLarge: {
    ...invalid('The input token count (40000) exceeds the maximum number of tokens allowed (32768).'),
    window: 32_768,
  },
  badHistory: invalid('Function call is missing a thought_signature in functionCall parts.'),
});
