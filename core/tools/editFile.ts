import * as z from 'zod/mini';
import { draftsOf } from '../agent/drafts/placePiece';
import { attempting } from '../base/errors';
import { locateAllowed } from '../workspace/files/paths';
import { planWrite } from './planWrite';
import { defineTool } from './tool';

export const editFile = defineTool({
  name: 'edit_file',
  effect: 'change',
  description:
    'Replace text in a file you have read. Each old_text must occur exactly once in the file as it is now. ' +
    'The edits apply together or not at all.',
  schema: z.object({
    path: z.string().check(z.minLength(1)),
    edits: z.array(z.object({ old_text: z.string(), new_text: z.string() })).check(z.minLength(1)),
  }),
  async plan({ path, edits }, context) {
    const target = await attempting(`write ${path}`, () => locateAllowed(context.host, path));
    // Sending a cut edit again, whole, settles its draft.
    const sentAgain = draftsOf(context.store.session, target.file).find(({ edit }) =>
      edits.some(({ old_text }) => old_text === edit?.oldText),
    );
    const draft = sentAgain && { draftId: sentAgain.id, replacesDraft: true };
    return planWrite({ target, change: edits, draft }, context);
  },
});
