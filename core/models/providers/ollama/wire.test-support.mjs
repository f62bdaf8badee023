// Ollama's lines, for the loopback server of ../wire.test-support.mjs.
export const line = (json) => `${JSON.stringify(json)}\n`;

const logprobsOf = (token) => [{ token, logprob: 0, bytes: [...Buffer.from(token)] }];
const chunk = (message, token) =>
  line({ message: { role: 'assistant', content: '', ...message }, done: false, logprobs: token && logprobsOf(token) });

export const says = (content) => chunk({ content }, content);
export const thinks = (thinking) => chunk({ thinking }, thinking);
/** One line a token, each with an empty message. */
export const withholds = (markup, size = 4) =>
  markup
    .match(new RegExp(`.{1,${size}}`, 'gsu'))
    .map((token) => chunk({}, token))
    .join('');
export const calls = (name, args) => chunk({ tool_calls: [{ function: { name, arguments: args } }] });
export const done = (reason, input = 10, output = 5) =>
  line({ message: { content: '' }, done: true, done_reason: reason, prompt_eval_count: input, eval_count: output });
