// A tool's JSON Schema, as the gate checks it and as a model's server accepts it.

import * as z from 'zod/mini';
import { isObject } from '../../base/isObject';
import { fieldsOf, listOf } from '../../models/json';
import { AjvJsonSchemaValidator } from './sdk';

type Schema = Record<string, unknown>;

/** Anthropic and OpenAI refuse the whole request if one tool has any of these at the top. */
const REFUSED_AT_TOP = ['oneOf', 'anyOf', 'allOf', 'not', 'enum'];

/** Returns a compiler that throws on a schema it cannot check. What it compiled is freed with it. */
export function schemaCompiler(): (schema: Schema) => z.ZodMiniType<Schema> {
  const validators = new AjvJsonSchemaValidator();
  // With its `$id`, a schema would be taken for another with the same; with `$async`, everything would pass.
  return ({ $id, $async, $schema, ...schema }) => {
    const validate = validators.getValidator(rewritten(schema, withCurrentTuple));
    return z.record(z.string(), z.unknown()).check((payload) => {
      const { errorMessage: message } = validate(withOwnNames(payload.value, schema));
      if (message) payload.issues.push({ code: 'custom', path: ['input'], message, input: payload.value });
    });
  };
}

/** `rules` holds what had to be taken out of `parameters`, for the description. */
export function forModel({ $schema, ...schema }: Schema): { parameters: Schema; rules: string } {
  const entries = Object.entries(withPlainNames(rewritten(schema, (node) => withItems(withCurrentTuple(node)))));
  const refused = entries.filter(([key]) => REFUSED_AT_TOP.includes(key));
  return {
    parameters: { properties: {}, ...Object.fromEntries(entries.filter((entry) => !refused.includes(entry))) },
    rules: refused.length > 0 ? `\nThe arguments must also fit ${JSON.stringify(Object.fromEntries(refused))}` : '',
  };
}

/** The arguments under the server's own names, where the model was shown others. */
export function withOwnNames(args: Schema, schema: Schema): Schema {
  const ownNames = new Map([...plainNames(schema)].map(([own, plain]) => [plain, own]));
  return renamed(args, ownNames);
}

/** Anthropic refuses the whole request for an argument with a name such as `$filter`. */
function withPlainNames(schema: Schema): Schema {
  const names = plainNames(schema);
  if (names.size === 0) return schema;
  const required = listOf(schema.required).map((name) => names.get(String(name)) ?? name);
  return { ...schema, properties: renamed(fieldsOf(schema.properties), names), required };
}

function plainNames(schema: Schema): Map<string, string> {
  const taken = Object.keys(fieldsOf(schema.properties));
  const names = new Map<string, string>();
  for (const own of taken.filter((name) => !/^[\w.-]{1,64}$/.test(name))) {
    let plain = own.replace(/[^\w.-]/g, '_').slice(0, 56) || '_';
    while (taken.includes(plain)) plain += '_';
    taken.push(plain);
    names.set(own, plain);
  }
  return names;
}

function renamed(fields: Schema, names: Map<string, string>): Schema {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [names.get(name) ?? name, value]));
}

/** Draft 7 spells a tuple in a way that Anthropic and the SDK's validator refuse. */
function withCurrentTuple(node: Schema): Schema {
  const { items, additionalItems = {}, ...rest } = node;
  return Array.isArray(items) ? { ...rest, prefixItems: items, items: additionalItems } : node;
}

/** OpenAI refuses an array without `items`. */
function withItems(node: Schema): Schema {
  return node.type === 'array' ? { items: {}, ...node } : node;
}

function rewritten(schema: Schema, rewrite: (node: Schema) => Schema): Schema {
  return JSON.parse(JSON.stringify(schema), (_, value) => (isObject(value) ? rewrite(value) : value));
}
