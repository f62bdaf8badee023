// The JSON Schema of a built-in tool's arguments. The build puts the results in this file's place,
// so that no run spends its start-up on converting them.
import * as z from 'zod/mini';
import { remembered } from '../base/values';
import type { Tool } from './tool';

/** Bounds cost tokens in every request, and a call that breaks one is told so. */
const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'minLength', 'maxLength', 'minItems', 'maxItems'];

export const parametersOf = remembered((tool: Tool): Record<string, unknown> => {
  const { $schema, ...parameters } = z.toJSONSchema(tool.schema(), {
    io: 'input',
    override({ jsonSchema }) {
      for (const bound of BOUNDS) delete jsonSchema[bound];
    },
  });
  return parameters;
});
