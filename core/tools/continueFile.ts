import { defineTool } from './tool';
import { pieceSchema } from './writeFile';

export const continueFile = defineTool({
  name: 'continue_file',
  face: { kind: 'write', verb: 'Resume', text: 'rest' },
  description:
    'Add the rest to a draft that was cut off or sent with more. Begin content by repeating the resume_from text ' +
    'exactly. The file is written unless more is true.',
  schema: pieceSchema,
  plan: (args, { planChange }) => planChange({ ...args, startsAfresh: false }),
});
