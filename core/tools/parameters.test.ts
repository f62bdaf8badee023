// parameters.json is made here from the tools' own schemas, so that no run spends its start-up on converting them.
// After changing a schema: npx vitest run --project unit core/tools/parameters --update
import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { builtInTools } from './toolbox';

/** Bounds cost tokens in every request, and a call that breaks one is told so. */
const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'minLength', 'maxLength', 'minItems', 'maxItems'];

function shownToModel(tool) {
  const { $schema, ...parameters } = z.toJSONSchema(tool.schema(), {
    io: 'input',
    override: ({ jsonSchema }) => {
      for (const bound of BOUNDS) delete jsonSchema[bound];
    },
  });
  return parameters;
}

test('the model is shown the arguments that each built-in tool checks', async () => {
  const parameters = Object.fromEntries(builtInTools.map((tool) => [tool.name, shownToModel(tool)]));
  await expect(`${JSON.stringify(parameters, null, 2)}\n`).toMatchFileSnapshot('parameters.json');
});
