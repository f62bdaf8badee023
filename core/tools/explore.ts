import * as z from 'zod/mini';
import { defineTool } from './tool';

export const explore = defineTool({
  name: 'explore',
  traits: { kind: 'read', title: 'Explore', subject: 'question', sideBySide: true },
  description: 'Have a read-only subagent answer a broad question about the code. It sees only the question.',
  schema: () => z.object({ question: z.string().check(z.trim(), z.minLength(1)) }),
  plan: async ({ question }, context) => ({
    // Each of the subagent's own calls goes through the policy.
    effects: [],
    run: async () => ({ result: await context.explore(question) }),
  }),
});
