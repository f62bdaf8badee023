// A server's tools as Holdfast's own, so that they pass the same gate, approval and journal.

import { isDeepStrictEqual } from 'node:util';
import { describeError } from '../../base/errors';
import { clip } from '../../base/headAndTail';
import { describeSize } from '../../base/text';
import { parseJson } from '../../models/json';
import type { Args } from '../../session/parseArgs';
import { hashOf } from '../../workspace/files/contents';
import type { Outcome, Tool, ToolContext } from '../tool';
import type { CallControls } from './connection';
import { readContent } from './content';
import { forModel, schemaCompiler, withOwnNames } from './inputSchema';
import { type CallToolResult, type ListedTool, specTypeSchemas } from './sdk';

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
        face: { kind: 'remote', verb: `${server} · ${name}` },
        schema: () => schema,
        parameters,
        plan: async (args, context) => ({
          effects: [{ kind: 'remote', server }],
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
  const { signal, room } = context;
  const bounded = (text: string): string => clip(text, Math.min(room, MAX_OUTPUT)).toWellFormed();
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
