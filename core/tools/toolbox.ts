import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';
import { remembered } from '../base/remembered';
import type { ToolSpec } from '../models/types';
import type { ToolFaces } from '../protocol/tools';
import { type Arrived, arrivedIn, type Piece, partialArgs, recoverPiece } from '../salvage/recover';
import { type Scanner, scan } from '../salvage/scanner';
import type { Args } from '../session/parseArgs';
import type { ToolCall } from '../session/types';
import { commandOutput } from './commandOutput';
import { continueFile } from './continueFile';
import { editFile } from './editFile';
import { explore } from './explore';
import { fetchUrl } from './fetchUrl';
import { getDiagnostics } from './getDiagnostics';
import { listFiles } from './listFiles';
import builtInParameters from './parameters.json';
import { readFile } from './readFile';
import { argumentCalled, respeltArgs, type Shape, toolCalled } from './respell';
import { runCommand } from './runCommand';
import { searchFiles } from './searchFiles';
import type { Tool } from './tool';
import { unknownArguments } from './unknownArguments';
import { updateTasks } from './updateTasks';
import { writeFile } from './writeFile';

z.config(english());

const MISTAKES_NAMED = 5;
const SUBJECT_LENGTH = 200;

export const builtInTools: Tool[] = [
  readFile,
  listFiles,
  searchFiles,
  getDiagnostics,
  writeFile,
  continueFile,
  editFile,
  runCommand,
  commandOutput,
  updateTasks,
  explore,
  fetchUrl,
];

export const builtInFaces: ToolFaces = Object.fromEntries(builtInTools.map(({ name, face }) => [name, face]));

/** What has arrived of a call to a built-in tool, whole or not, by the tool's own names. It is for drafts alone. */
export function arrivedOf({ name, args }: ToolCall, scanner = scan(args)): (Arrived & { tool: Tool }) | undefined {
  const tool = toolCalled(name, builtInTools);
  if (!tool) return undefined;
  const { args: given, open } = arrivedIn(scanner);
  const spec = toolSpec(tool);
  return { tool, args: respeltArgs(given, spec), open: open && argumentCalled(open, spec) };
}

/** The file text in a call, whole or not, if its tool carries any. */
export function pieceOf(call: ToolCall, scanner?: Scanner): Piece | undefined {
  const arrived = arrivedOf(call, scanner);
  return arrived && recoverPiece(arrived.tool.face.text, arrived);
}

/** What a call is about, from the start of its arguments. */
export function subjectOf(args: string): string {
  const { path, command, pattern, url, question } = partialArgs(scan(args.slice(0, SUBJECT_LENGTH)));
  return String(command ?? pattern ?? path ?? url ?? question ?? '');
}

export function toolSpec({ name, description, parameters }: Tool): ToolSpec {
  return { name, description, parameters: parameters ?? builtInParameters[name as keyof typeof builtInParameters] };
}

export const schemaOf = remembered((tool: Tool) => tool.schema());

/** The arguments as the tool's type. Throws, naming each mistake, if they do not fit its schema. */
export function checkArgs(tool: Tool, args: Args): unknown {
  const checked = schemaOf(tool).safeParse(args);
  if (checked.success) return checked.data;
  // Models send null for an optional argument that they mean to leave out.
  const given = schemaOf(tool).safeParse(
    Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null)),
  );
  if (given.success) return given.data;
  const mistakes = checked.error.issues
    .slice(0, MISTAKES_NAMED)
    .map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new Error(
    `The arguments do not fit ${tool.name}, so it did not run. ${mistakes.join('; ')}.\n${rightCall(tool)}`,
  );
}

/** For an error: what a call with only the required arguments looks like. */
export function rightCall(tool: Tool): string {
  return `A right call to ${tool.name} has arguments like these: ${JSON.stringify(exampleOf(toolSpec(tool).parameters))}`;
}

function exampleOf({ type, properties = {}, required = [], items }: Shape): unknown {
  if (type === 'object') return Object.fromEntries(required.map((name) => [name, exampleOf(properties[name] ?? {})]));
  if (type === 'array') return [exampleOf(items ?? {})];
  if (type === 'boolean') return true;
  return type === 'number' || type === 'integer' ? 1 : '…';
}

/**
 * Throws if a call that changes things has arguments that its tool does not know. For a call that reads, gives the
 * remark that names them. A tool that brings its own JSON Schema decides for itself.
 */
export function judgeUnknownArgs(tool: Tool, given: Args, checked: unknown): string | undefined {
  const unknown = tool.parameters ? [] : unknownArguments(given, checked);
  if (unknown.length === 0) return undefined;
  const names = unknown.slice(0, MISTAKES_NAMED).map((name) => JSON.stringify(name));
  const mistake = `${tool.name} has no argument ${names.join(' or ')}`;
  const known = `Its arguments are: ${Object.keys(toolSpec(tool).parameters.properties ?? {}).join(', ')}.`;
  if (tool.face.kind !== 'read') throw new Error(`${mistake}, so it did not run.\n${known}`);
  return `[${mistake}, so that was ignored. ${known}]`;
}
