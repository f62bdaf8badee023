import { pieceSchema, planPiece } from '../agent/drafts/planPiece';
import { defineTool } from './tool';

export const continueFile = defineTool({
  name: 'continue_file',
  effect: 'change',
  description:
    'Add the rest to a draft that was cut off or sent with more. Begin content by repeating the resume_from text ' +
    'exactly. The file is written unless more is true.',
  schema: pieceSchema,
  plan: (args, context) => planPiece('continue_file', args, context),
});
