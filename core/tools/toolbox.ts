import { plural } from '../base/text';
import type { Model, ToolSpec } from '../models/types';
import { pathsIn } from '../salvage/patch';
import { type Arrived, arrivedIn, partialArgs, recoverPiece } from '../salvage/recover';
import { scan } from '../salvage/scanner';
import type { Piece } from '../salvage/types';
import { parseArgs } from '../session/parseArgs';
import type { CallDescription, ToolCall } from '../session/types';
import { askUser } from './askUser';
import { explore } from './explore';
import { fetchUrl } from './fetchUrl';
import { getDiagnostics } from './getDiagnostics';
import { listFiles } from './listFiles';
import { parametersOf } from './parameters';
import { readFile } from './readFile';
import { recall } from './recall';
import { argumentCalled, respeltArgs, toolCalled } from './respell';
import { commandOutput, runCommand } from './runCommand';
import { searchFiles } from './searchFiles';
import { findSymbol, renameSymbol } from './symbols';
import type { Tool } from './tool';
import { updateTasks } from './updateTasks';
import { applyPatch, continueFile, editFile, writeFile } from './writeTools';

export const builtInTools: Tool[] = [
  readFile,
  listFiles,
  searchFiles,
  getDiagnostics,
  findSymbol,
  writeFile,
  continueFile,
  editFile,
  applyPatch,
  renameSymbol,
  runCommand,
  commandOutput,
  updateTasks,
  explore,
  fetchUrl,
  askUser,
  recall,
];

/** OpenAI trains these models on its patch format. */
const WRITES_PATCHES = /(?:^|[/.:-])(?:gpt-(?:4\.1|[5-9]|oss)|o[34]\b)|codex/i;

/** The built-in tools that a model is offered, with one of the two ways to edit. */
export function toolsFor({ name, lean }: Pick<Model, 'name' | 'lean'>, inEditor = false): Tool[] {
  const usable = builtInTools.filter(({ traits }) => inEditor || !traits.needsEditor);
  if (lean) return leanTools(usable);
  return usable.filter((tool) => tool !== (WRITES_PATCHES.test(name) ? editFile : applyPatch));
}

/** Any model may use the other way too. */
export function callableTools(offered: Tool[]): Tool[] {
  const missing = [editFile, applyPatch].filter((tool) => !offered.some(({ name }) => name === tool.name));
  return missing.length === 1 ? [...offered, ...missing] : offered;
}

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
  const piece = arrived && recoverPiece(arrived.tool.traits.text, arrived);
  // With a key given twice the text can still be saved by hand, but nothing says what it is meant for.
  const path = scanner.repeatedKey === undefined ? piece?.path : undefined;
  return piece && { ...piece, path, unclearAt: scanner.unclearEscape?.at };
}

export function toolSpec(tool: Tool): ToolSpec {
  return { name: tool.name, description: tool.description, parameters: tool.parameters ?? parametersOf(tool) };
}

/** What the model is shown of a tool. */
export function shownSpec(tool: Tool): ToolSpec {
  return { ...toolSpec(tool), ...tool.shown };
}

// The tools as a small model is shown them. It fills in every optional argument and loses its way in a long list, so
// it gets few tools, with one sentence each and no argument that it can do without. docs/evaluation.md has the figures.

function form(description: string, required: string[], optional = {}): Omit<ToolSpec, 'name'> {
  const texts = Object.fromEntries(required.map((name) => [name, { type: 'string' }]));
  return { description, parameters: { type: 'object', properties: { ...texts, ...optional }, required } };
}

const LEAN_FORMS: Record<string, Omit<ToolSpec, 'name'>> = {
  read_file: form('Read a file.', ['path'], { offset: { type: 'integer' } }),
  list_files: form('List all files.', []),
  search_files: form('Search all files for a text.', ['pattern']),
  write_file: form('Create a file, or replace all of its content.', ['path', 'content']),
  continue_file: form('Send the rest of a file that was cut off.', ['path', 'content']),
  edit_file: form('Replace old_text with new_text in a file.', ['path', 'old_text', 'new_text']),
  run_command: form('Run a shell command.', ['command']),
};

function leanTools(tools: Tool[]): Tool[] {
  return tools.flatMap((tool) => (LEAN_FORMS[tool.name] ? { ...tool, shown: LEAN_FORMS[tool.name] } : []));
}

// What a call is, from its name and from as much of its arguments as has arrived.

/** A tool that is not built in is a server's, named mcp__server__tool, or one that the model made up. */
export function describeCall({ name, args }: Pick<ToolCall, 'name' | 'args'>): CallDescription {
  const traits = builtInTools.find((tool) => tool.name === name)?.traits;
  const values = valuesIn(args);
  const word = (key = ''): string | undefined =>
    ['string', 'number'].includes(typeof values[key]) ? String(values[key]) || undefined : undefined;
  const locations = traits?.text === 'patch' ? pathsIn(word('input') ?? '') : [word('path') ?? []].flat();
  if (!traits) {
    const title = name
      .replace(/^mcp__/, '')
      .replaceAll('__', ' · ')
      .replaceAll('_', ' ');
    return { kind: 'remote', title: title || 'Tool call', locations };
  }
  const { kind, compact, text, titleWith = {} } = traits;
  const [, title = traits.title] = Object.entries(titleWith).find(([argument]) => values[argument]) ?? [];
  const subject = locations.length > 1 ? plural(locations.length, 'file') : word(traits.subject);
  return { kind, title, subject, locations, command: kind === 'command' ? word('command') : undefined, compact, text };
}

/** A path that is still arriving would name another file. */
function valuesIn(args: string): Record<string, unknown> {
  const parsed = parseArgs(args);
  if (parsed.ok) return parsed.args;
  const scanner = scan(args);
  return { ...partialArgs(scanner), ...(scanner.open?.path[0] === 'path' && { path: undefined }) };
}
