import type { Model, ToolSpec } from '../models/types';
import type { ToolFaces } from '../protocol/tools';
import { pathsIn } from '../salvage/patch';
import { type Arrived, arrivedIn, partialArgs, recoverPiece } from '../salvage/recover';
import { scan } from '../salvage/scanner';
import type { Piece } from '../salvage/types';
import type { ToolCall } from '../session/types';
import { applyPatch } from './applyPatch';
import { commandOutput } from './commandOutput';
import { continueFile } from './continueFile';
import { editFile } from './editFile';
import { explore } from './explore';
import { fetchUrl } from './fetchUrl';
import { getDiagnostics } from './getDiagnostics';
import { leanTools } from './lean';
import { listFiles } from './listFiles';
import builtInParameters from './parameters.json';
import { readFile } from './readFile';
import { argumentCalled, respeltArgs, toolCalled } from './respell';
import { runCommand } from './runCommand';
import { searchFiles } from './searchFiles';
import type { Tool } from './tool';
import { updateTasks } from './updateTasks';
import { writeFile } from './writeFile';

const SUBJECT_LENGTH = 200;

export const builtInTools: Tool[] = [
  readFile,
  listFiles,
  searchFiles,
  getDiagnostics,
  writeFile,
  continueFile,
  editFile,
  applyPatch,
  runCommand,
  commandOutput,
  updateTasks,
  explore,
  fetchUrl,
];

/** OpenAI trains these models on its patch format. */
const WRITES_PATCHES = /(?:^|[/.:-])(?:gpt-(?:4\.1|[5-9]|oss)|o[34]\b)|codex/i;

/** The built-in tools that a model is offered, with one of the two ways to edit. */
export function toolsFor({ name, lean }: Pick<Model, 'name' | 'lean'>): Tool[] {
  if (lean) return leanTools(builtInTools);
  return builtInTools.filter((tool) => tool !== (WRITES_PATCHES.test(name) ? editFile : applyPatch));
}

/** Any model may use the other way too. */
export function callableTools(offered: Tool[]): Tool[] {
  const missing = [editFile, applyPatch].filter((tool) => !offered.some(({ name }) => name === tool.name));
  return missing.length === 1 ? [...offered, ...missing] : offered;
}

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
export function pieceOf(call: ToolCall, scanner = scan(call.args)): Piece | undefined {
  const arrived = arrivedOf(call, scanner);
  const piece = arrived && recoverPiece(arrived.tool.face.text, arrived);
  // With a key given twice the text can still be saved by hand, but nothing says what it is meant for.
  const path = scanner.repeatedKey === undefined ? piece?.path : undefined;
  return piece && { ...piece, path, unclearAt: scanner.unclearEscape?.at };
}

/** What a call is about, from the start of its arguments. */
export function subjectOf(args: string): string {
  const { path, command, pattern, url, question, input } = partialArgs(scan(args.slice(0, SUBJECT_LENGTH)));
  return String(command ?? pattern ?? path ?? url ?? question ?? pathsIn(String(input ?? '')).join(', '));
}

export function toolSpec({ name, description, parameters }: Tool): ToolSpec {
  return { name, description, parameters: parameters ?? builtInParameters[name as keyof typeof builtInParameters] };
}

/** What the model is shown of a tool. */
export function shownSpec(tool: Tool): ToolSpec {
  return { ...toolSpec(tool), ...tool.shown };
}
