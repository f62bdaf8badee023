import { expect } from 'vitest';
import { calls, done, line, says, thinks, withholds } from '../../core/models/providers/ollama/wire.test-support.mjs';
import { conformance, KEY, LIMITS, pieces } from './suite';

const DONE_REASONS = { normal: 'stop', length: 'length', unknown: 'unload' };

function ending({ finish, usage }) {
  if (finish === 'none') return [];
  if (finish === 'error') return [line({ error: 'an error was encountered while running the model' })];
  return [done(DONE_REASONS[finish], usage.input, usage.output)];
}

conformance({
  provider: 'ollama',
  contentType: 'application/x-ndjson',
  // What is recovered of a cut call is tested in core/models/providers/ollama/withheldCall.test.ts.
  lacks: ['partialArguments', 'cachedUsage', 'filtered'],
  tooLarge: { status: 400, body: { error: 'the input length exceeds the context length' } },
  badHistory: { status: 400, body: { error: 'invalid tool call arguments' } },

  encode: (script) => [
    ...pieces(script.reasoning).map(thinks),
    ...pieces(script.text).map(says),
    ...(script.calls ?? []).flatMap(({ name, args }) => [
      withholds(`<tool_call>\n{"name": "${name}", "arguments": ${args}}\n</tool_call>`),
      calls(name, JSON.parse(args)),
    ]),
    ...ending(script),
  ],

  check({ url, headers, body }) {
    expect(url).toBe('/api/chat');
    expect(headers.authorization).toBe(`Bearer ${KEY}`);
    const options = { num_ctx: LIMITS.contextLength, num_predict: LIMITS.maxOutputTokens };
    expect(body).toMatchObject({ model: 'm', stream: true, truncate: false, shift: false, options });
    const unanswered = [];
    for (const { role, content, images = [], tool_calls = [], tool_call_id, tool_name } of body.messages) {
      expect(['system', 'user', 'assistant', 'tool']).toContain(role);
      expect(content).toBeTypeOf('string');
      for (const image of images) expect(image).toMatch(/^[A-Za-z0-9+/]+=*$/);
      if (role === 'tool') expect([tool_call_id, tool_name]).toEqual(unanswered.shift());
      else expect(unanswered).toEqual([]);
      for (const { id, function: call } of tool_calls) {
        expect(call.arguments.constructor).toBe(Object);
        unanswered.push([id, call.name]);
      }
    }
    expect(unanswered).toEqual([]);
  },
});
