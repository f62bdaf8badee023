import * as z from 'zod/mini';
import { defineTool } from './tool';

export const editFile = defineTool({
  name: 'edit_file',
  face: { kind: 'write', verb: 'Edit', text: 'edits' },
  description:
    'Replace text in a file. Each old_text must occur exactly once in the file as it is now, unless replace_all is ' +
    'true. The edits apply together or not at all.',
  schema: () =>
    z.object({
      path: z.string().check(z.minLength(1)),
      edits: z
        .array(z.object({ old_text: z.string(), new_text: z.string(), replace_all: z.optional(z.boolean()) }))
        .check(z.minLength(1)),
    }),
  plan: (args, { planChange }) => planChange(args),
});
