import * as z from 'zod/mini';
import { defineTool } from './tool';

export const applyPatch = defineTool({
  name: 'apply_patch',
  face: { kind: 'write', verb: 'Patch', text: 'patch' },
  description:
    'Add, update, move or delete files with a V4A patch, from "*** Begin Patch" to "*** End Patch". ' +
    'It applies wholly or not at all.',
  schema: () => z.object({ input: z.string().check(z.minLength(1)) }),
  plan: ({ input }, { planChange }) => planChange({ patch: input }),
});
