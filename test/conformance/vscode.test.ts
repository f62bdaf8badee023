// The agent's side of the bridge. The extension host's side runs against the real `vscode.lm` in test/editor.
import { expect } from 'vitest';
import { ModelBridge } from '../../core/hosts/editor/modelBridge';
import { connect } from '../../core/models/connect';
import { conformance, LIMITS, pieces } from './suite';

const FAILURES = { length: { message: 'Response too long.' }, error: { message: 'Something broke.' }, normal: null };
const usageOf = ({ input, output, cached }) =>
  JSON.stringify({ prompt_tokens: input, completion_tokens: output, prompt_tokens_details: { cached_tokens: cached } });

conformance({
  provider: 'vscode',
  lacks: ['partialArguments', 'reasoning', 'filtered', 'unknown', 'drop', 'eof'],
  tooLarge: { status: 0, body: 'Message exceeds token limit.' },
  badHistory: { status: 0, body: 'Request Failed: 400' },

  check({ body }) {
    for (const { args } of body.messages.flatMap(({ calls = [] }) => calls))
      expect(JSON.parse(args)).toBeTypeOf('object');
  },

  async open(steps, idleSeconds) {
    const requests = [];
    const hanging = new Set();
    let hangUps = 0;
    const bridge = new ModelBridge(async (name, { id, request } = {}) => {
      if (name === 'editorModels') return [];
      if (name === 'cancelEditorModel') return hanging.delete(id) && hangUps++;
      const { script, refusal, after } =
        steps[requests.push({ body: { messages: request.messages.map(({ signed, ...sent }) => sent) } }) - 1];
      if (refusal) return { message: refusal.body };
      if (after === 'hang') hanging.add(id);
      for (const text of pieces(script.text)) bridge.receive(id, { text });
      for (const call of script.calls ?? []) bridge.receive(id, { call: call.name, input: JSON.parse(call.args) });
      if (script.finish === 'normal') bridge.receive(id, { usage: usageOf(script.usage) });
      return after === 'hang' ? new Promise(() => undefined) : FAILURES[script.finish];
    });
    const config = { provider: 'vscode', model: 'copilot/m', ...LIMITS };
    const connection = { config, timeouts: { firstTokenSeconds: 50, idleSeconds }, editorModels: bridge };
    return { model: await connect(connection, new AbortController().signal), requests, hangUps: () => hangUps };
  },
});
