import * as z from 'zod/mini';
import { defineTool } from './tool';

export const pieceSchema = () =>
  z.object({
    path: z.string().check(z.minLength(1)),
    content: z.string(),
    more: z.optional(z.boolean()),
  });

export const writeFile = defineTool({
  name: 'write_file',
  face: { kind: 'write', verb: 'Write', text: 'file' },
  description:
    'Create a file, or replace one you have read, with its complete content. Send path before content. ' +
    'To send a long file in pieces, set more to true and go on with continue_file.',
  schema: pieceSchema,
  plan: (args, { planChange }) => planChange({ ...args, startsAfresh: true }),
});
