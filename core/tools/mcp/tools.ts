// A server's tools as Holdfast's own, so that they pass the same gate, approval and journal.

import { isDeepStrictEqual } from 'node:util';
import {
  type CallToolResult,
  type ContentBlock,
  type Tool as ListedTool,
  specTypeSchemas,
} from '@modelcontextprotocol/client';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv';
import * as z from 'zod/mini';
import { describeError } from '../../base/errors';
import { clip, describeSize } from '../../base/text';
import { isObject } from '../../base/values';
import { fieldsOf, listOf, parseJson } from '../../models/json';
import type { Args } from '../../session/parseArgs';
import type { Image } from '../../session/types';
import { Spill } from '../../workspace/exec/job';
import { hashOf } from '../../workspace/files/contents';
import { maskerFor } from '../../workspace/secrets/masking';
import { imageFrom } from '../images';
import type { Outcome, Tool, ToolContext } from '../tool';
import type { CallControls } from './connection';

const MAX_IMAGES = 5;
const MAX_NAME = 64;
const HASH_LENGTH = 8;
const MAX_DESCRIPTION = 2_000;
const MAX_OUTPUT = 100_000;

export type CallTool = (tool: ListedTool, args: Args, controls: CallControls) => Promise<CallToolResult>;

export interface Offer {
  /** By the server's own name for each. */
  tools: Map<string, Tool>;
  /** One sentence for each tool that cannot be used. */
  leftOut: string[];
}

export function offerTools(server: string, listed: unknown[], call: CallTool): Offer {
  const compile = schemaCompiler();
  const offer: Offer = { tools: new Map(), leftOut: [] };
  for (const item of listed) {
    try {
      const definition = parseTool(item);
      const { name, description, inputSchema } = definition;
      const { parameters, rules } = forModel(inputSchema);
      const schema = compile(inputSchema);
      const tool: Tool<Args> = {
        name: toolName(server, name),
        description: (description || name).slice(0, MAX_DESCRIPTION).toWellFormed() + rules,
        // A server's own word that a tool only reads is no proof.
        traits: { kind: 'remote', title: `${server} · ${name}` },
        schema: () => schema,
        parameters,
        plan: async (args, context) => ({
          effects: [{ kind: 'remote', tool: toolName(server, name) }],
          run: () => run(server, () => call(definition, withOwnNames(args, inputSchema), context), context),
        }),
      };
      offer.tools.set(name, tool);
    } catch (error) {
      offer.leftOut.push(`Left out ${(item as Args | null)?.name ?? 'a tool'}: ${describeError(error)}`);
    }
  }
  return offer;
}

function parseTool(item: unknown): ListedTool {
  const parsed = specTypeSchemas.Tool['~standard'].validate(item);
  if (parsed.issues) throw new Error(`its ${parsed.issues[0]?.path?.join('.') || 'definition'} is not valid`);
  return parsed.value;
}

/** A name that had to be changed, or could be read two ways, ends in a hash. No other tool has a say in it. */
function toolName(server: string, tool: string): string {
  const plain = `mcp__${server}__${tool}`;
  const valid = plain.replace(/[^\w-]/g, '_');
  if (valid === plain && plain.length <= MAX_NAME && !/__|_$/.test(server)) return plain;
  const hash = hashOf(JSON.stringify([server, tool])).slice(0, HASH_LENGTH);
  return `${valid.slice(0, MAX_NAME - HASH_LENGTH - 1)}_${hash}`;
}

async function run(server: string, call: () => Promise<CallToolResult>, context: ToolContext): Promise<Outcome> {
  const { signal, maxChars, sandbox } = context;
  function bounded(text: string): string {
    const spill = new Spill(Math.min(maxChars, MAX_OUTPUT), sandbox.tempFolder);
    spill.add(maskerFor(sandbox.secrets).mask(text));
    const where = spill.close();
    return clip(text, Math.min(maxChars, MAX_OUTPUT) - where.length).toWellFormed() + where;
  }
  signal.throwIfAborted();
  let result: CallToolResult;
  try {
    result = await call();
  } catch (error) {
    if (!signal.aborted) throw new Error(bounded(`MCP server "${server}": ${describeError(error)}`), { cause: error });
    const text = 'The user stopped this call, and the server was told to cancel it. It may have had an effect already.';
    return { result: { text, summary: 'Stopped by the user' } };
  }
  const { text: said, images } = readContent(result.content);
  const text = withData(said, result);
  if (result.isError) throw new Error(bounded(text.trim()) || 'The tool failed and gave no reason.');
  return { result: { text: bounded(text) || '[No output]', summary: describeSize(text), images } };
}

/** A server should repeat its structured result as text, but may send only a line about it. */
function withData(text: string, { content, structuredContent }: CallToolResult): string {
  const isRepeated = content.some(
    (block) => block.type === 'text' && isDeepStrictEqual(parseJson(block.text), structuredContent),
  );
  return structuredContent === undefined || isRepeated
    ? text
    : `${text}\n${JSON.stringify(structuredContent)}`.trimStart();
}

// A tool's JSON Schema, as the gate checks it and as a model's server accepts it.

type Schema = Record<string, unknown>;

/** Anthropic and OpenAI refuse the whole request if one tool has any of these at the top. */
const REFUSED_AT_TOP = ['oneOf', 'anyOf', 'allOf', 'not', 'enum'];

/** Returns a compiler that throws on a schema it cannot check. What it compiled is freed with it. */
function schemaCompiler(): (schema: Schema) => z.ZodMiniType<Schema> {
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
function forModel({ $schema, ...schema }: Schema): { parameters: Schema; rules: string } {
  const entries = Object.entries(withPlainNames(rewritten(schema, (node) => withItems(withCurrentTuple(node)))));
  const refused = entries.filter(([key]) => REFUSED_AT_TOP.includes(key));
  return {
    parameters: { properties: {}, ...Object.fromEntries(entries.filter((entry) => !refused.includes(entry))) },
    rules: refused.length > 0 ? `\nThe arguments must also fit ${JSON.stringify(Object.fromEntries(refused))}` : '',
  };
}

/** The arguments under the server's own names, where the model was shown others. */
function withOwnNames(args: Schema, schema: Schema): Schema {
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

// What a server sends, as text and images for the model.

export function readContent(blocks: ContentBlock[]): { text: string; images?: Image[] } {
  const images: Image[] = [];
  const texts = blocks.map((block) => {
    if (block.type !== 'image' || images.length === MAX_IMAGES) return blockText(block);
    try {
      const image = imageFrom(Buffer.from(block.data, 'base64'));
      return image ? `[Image ${images.push(image)}]` : blockText(block);
    } catch (error) {
      return `[Not shown: ${describeError(error)}]`;
    }
  });
  return { text: texts.join('\n'), images: images.length > 0 ? images : undefined };
}

function blockText(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
    case 'audio':
      return `[Not shown: ${block.type}, ${block.mimeType}]`;
    case 'resource_link':
      return `[Link to ${block.name}: ${block.uri}]`;
    case 'resource':
      return 'text' in block.resource
        ? `[${block.resource.uri}]\n${block.resource.text}`
        : `[Not shown: binary resource ${block.resource.uri}]`;
  }
}
