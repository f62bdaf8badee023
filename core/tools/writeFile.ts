import { pieceSchema, planPiece } from '../agent/drafts/planPiece';
import { defineTool } from './tool';

export const writeFile = defineTool({
  name: 'write_file',
  effect: 'change',
  description:
    'Create a file, or replace one you have read, with its complete content. Send path before content. ' +
    'To send a long file in pieces, set more to true and go on with continue_file.',
  schema: pieceSchema,
  plan: (args, context) => planPiece('write_file', args, context),
});
