// OpenAI's Responses protocol, with the rules for a request to a server that stores nothing.
import assert from 'node:assert/strict';
import { KEY, pieces, type Request, type Script, type Wire } from './wire';

const REASONS = { length: 'max_output_tokens', filtered: 'content_filter', unknown: 'solar_flare' };

export const event = (type, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
export const errorBody = (message, code = null) => ({ error: { message, type: 'invalid_request_error', code } });
export const completed = event('response.completed', { response: { status: 'completed' } });

export const reasoningItem = (...texts) => ({
  type: 'reasoning',
  summary: texts.map((text) => ({ type: 'summary_text', text })),
  encrypted_content: 'sealed',
});
export const messageItem = (text) => ({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] });
export const callItem = ({ name, args, cut = false }) => ({
  type: 'function_call',
  call_id: 'call_1',
  name,
  arguments: args,
  status: cut ? 'incomplete' : 'completed',
});

/** An id tells the item's place, and whether reasoning came just before it, for `check` to read. */
export function itemEvents(items) {
  return items.flatMap((fields, output_index) => {
    const id = `${items[output_index - 1]?.type === 'reasoning' ? 'reasoned' : 'item'}_${output_index}`;
    const place = { output_index, item_id: id };
    const deltas = (name, text) => pieces(text).map((delta) => event(`response.${name}.delta`, { ...place, delta }));
    const opening = { type: fields.type, id, name: fields.name, encrypted_content: fields.summary && 'unfinished' };
    return [
      event('response.output_item.added', { output_index, item: opening }),
      ...(fields.summary ?? []).flatMap(({ text }) => [
        event('response.reasoning_summary_part.added', place),
        ...deltas('reasoning_summary_text', text),
      ]),
      ...deltas('output_text', fields.content?.[0].text),
      ...deltas('function_call_arguments', fields.arguments),
      event('response.output_item.done', { output_index, item: { ...fields, id } }),
    ];
  });
}

function encode({ reasoning, text, calls = [], usage: { input, output, cached = 0 }, finish }: Script): string[] {
  const items = [reasoning && reasoningItem(reasoning), text && messageItem(text), ...calls.map(callItem)];
  const events = [event('response.created'), ...itemEvents(items.filter(Boolean))];
  if (finish === 'none') return events.slice(0, -1);
  if (finish === 'error') {
    const response = { status: 'failed', error: { code: 'server_error', message: 'Something went wrong.' } };
    return [...events.slice(0, -1), event('response.failed', { response })];
  }
  const status = finish === 'normal' ? 'completed' : 'incomplete';
  const usage = { input_tokens: input, output_tokens: output, input_tokens_details: { cached_tokens: cached } };
  const response = { status, usage, incomplete_details: finish === 'normal' ? null : { reason: REASONS[finish] } };
  return [...events, event(`response.${status}`, { response })];
}

function check({ url, headers, body }: Request): void {
  assert.deepEqual([url, headers.authorization], ['/v1/responses', `Bearer ${KEY}`]);
  assert.ok(body.stream && body.store === false && body.max_output_tokens >= 16);
  for (const tool of body.tools ?? []) assert.ok(tool.type === 'function' && tool.name && tool.strict === false);
  const callIds = (type) => body.input.filter((item) => item.type === type).map((item) => item.call_id);
  assert.deepEqual(callIds('function_call_output'), callIds('function_call'));
  for (const [index, item] of body.input.entries()) {
    if (item.id?.startsWith('reasoned')) assert.equal(body.input[index - 1].type, 'reasoning', 'reasoning is missing');
    if (item.type === 'reasoning') {
      assert.equal(item.encrypted_content, 'sealed');
      assert.equal(body.input[index + 1]?.id, `reasoned_${Number(item.id.split('_')[1]) + 1}`, 'no following item');
    } else if (item.type === 'function_call') assert.equal(JSON.parse(item.arguments).constructor, Object);
    else if (item.type !== 'function_call_output') checkMessage(item);
  }
}

function checkMessage({ type, role, content }): void {
  assert.ok(type === 'message' && content.length > 0);
  if (typeof content === 'string') return;
  for (const part of content) assert.match(part.type, role === 'user' ? /^input_(text|image)$/ : /^output_text$/);
}

export const openai: Wire = {
  provider: 'openai',
  encode,
  check,
  tooLarge: {
    status: 400,
    body: errorBody('Your input exceeds the context window of this model.', 'context_length_exceeded'),
  },
  badHistory: {
    status: 400,
    body: errorBody('The encrypted content for item rs_1 could not be verified.', 'invalid_encrypted_content'),
  },
};
