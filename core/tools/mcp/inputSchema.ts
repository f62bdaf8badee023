// A tool's JSON Schema, as the gate checks it and as a model's server accepts it.

import * as z from 'zod/mini';
import { AjvJsonSchemaValidator } from './sdk';

type Schema = Record<string, unknown>;

/** Anthropic and OpenAI refuse the whole request if one tool has any of these at the top. */
const REFUSED_AT_TOP = ['oneOf', 'anyOf', 'allOf', 'not', 'enum'];

/** Returns a compiler that throws on a schema it cannot check. What it compiled is freed with it. */
export function schemaCompiler(): (schema: Schema) => z.ZodMiniType<Schema> {
  const validators = new AjvJsonSchemaValidator();
  // With its `$id`, a schema would be taken for another with the same; with `$async`, everything would pass.
  return ({ $id, $async, ...schema }) => {
    const validate = validators.getValidator(rewritten(schema, withDraft7Tuple));
    return z.record(z.string(), z.unknown()).check((payload) => {
      const { errorMessage: message } = validate(payload.value);
      if (message) payload.issues.push({ code: 'custom', path: ['input'], message, input: payload.value });
    });
  };
}

/** `rules` holds what had to be taken out of `parameters`, for the description. */
export function forModel({ $schema, ...schema }: Schema): { parameters: Schema; rules: string } {
  const entries = Object.entries(rewritten(schema, withItems));
  const refused = entries.filter(([key]) => REFUSED_AT_TOP.includes(key));
  return {
    parameters: { properties: {}, ...Object.fromEntries(entries.filter((entry) => !refused.includes(entry))) },
    rules: refused.length > 0 ? `\nThe arguments must also fit ${JSON.stringify(Object.fromEntries(refused))}` : '',
  };
}

/** The SDK's validator knows draft 7, which spells a tuple differently. */
function withDraft7Tuple(node: Schema): Schema {
  const { prefixItems, items, ...rest } = node;
  return Array.isArray(prefixItems) ? { ...rest, items: prefixItems, additionalItems: items } : node;
}

/** OpenAI refuses an array without `items`. */
function withItems(node: Schema): Schema {
  return node.type === 'array' ? { items: {}, ...node } : node;
}

function rewritten(schema: Schema, rewrite: (node: Schema) => Schema): Schema {
  return JSON.parse(JSON.stringify(schema), (_, value) =>
    value && typeof value === 'object' && !Array.isArray(value) ? rewrite(value) : value,
  );
}
