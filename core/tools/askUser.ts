import * as z from 'zod/mini';
import { defineTool } from './tool';

const MAX_OPTIONS = 6;
const NO_ANSWER = 'Nobody answered. Decide for yourself, and say at the end what you assumed.';

export const askUser = defineTool({
  name: 'ask_user',
  traits: { kind: 'read', title: 'Question', subject: 'question' },
  description: 'Ask the user a question that only they can answer, with short options if there are any.',
  schema: () =>
    z.object({
      question: z.string().check(z.trim(), z.minLength(1), z.maxLength(2_000)),
      options: z.optional(z.array(z.string().check(z.minLength(1), z.maxLength(200))).check(z.maxLength(MAX_OPTIONS))),
    }),
  plan: async ({ question, options = [] }, { ask, signal }) => ({
    effects: [],
    async run() {
      const offered = options.map((label, at) => ({ id: `option${at}` as const, label }));
      const { choice, text } = await ask({
        kind: 'question',
        title: question,
        choices: [...offered, { id: 'reject', label: 'You decide' }],
      });
      signal.throwIfAborted();
      const answer = offered.find(({ id }) => id === choice)?.label ?? text;
      return {
        result: { text: answer ? `The user answered: ${answer}` : NO_ANSWER, summary: answer ?? 'Left to the model' },
      };
    },
  }),
});
