// The four tools that write. Each only names its change; the guards, drafts, review and Undo come with `planChange`.
import * as z from 'zod/mini';
import { defineTool } from './tool';

const pieceSchema = () =>
  z.object({
    path: z.string().check(z.minLength(1)),
    content: z.string(),
    more: z.optional(z.boolean()),
  });

export const writeFile = defineTool({
  name: 'write_file',
  traits: { kind: 'write', title: 'Write', text: 'file' },
  description:
    'Create a file, or replace one you have read, with its complete content. Send path before content. ' +
    'To send a long file in pieces, set more to true and go on with continue_file.',
  schema: pieceSchema,
  plan: (args, { planChange }) => planChange({ ...args, startsAfresh: true }),
});

export const continueFile = defineTool({
  name: 'continue_file',
  traits: { kind: 'write', title: 'Resume', text: 'rest' },
  description:
    'Add the rest to a draft that was cut off or sent with more. Begin content by repeating the resume_from text ' +
    'exactly. The file is written unless more is true.',
  schema: pieceSchema,
  plan: (args, { planChange }) => planChange({ ...args, startsAfresh: false }),
});

export const editFile = defineTool({
  name: 'edit_file',
  traits: { kind: 'write', title: 'Edit', text: 'edits' },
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

export const applyPatch = defineTool({
  name: 'apply_patch',
  traits: { kind: 'write', title: 'Patch', text: 'patch' },
  description:
    'Add, update, move or delete files with a V4A patch, from "*** Begin Patch" to "*** End Patch". ' +
    'It applies wholly or not at all.',
  schema: () => z.object({ input: z.string().check(z.minLength(1)) }),
  plan: ({ input }, { planChange }) => planChange({ patch: input }),
});
