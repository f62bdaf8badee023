// Reading a whole call as the model plainly meant it. Each rule has one possible result, and none completes anything.

import { isObject } from '../base/values';
import { scan } from '../salvage/scanner';
import { type Args, type ParsedArgs, parseArgs } from '../session/parseArgs';

const PATH = 'file_path file filename target_file absolute_path';
const FOLDER = 'dir directory dir_path folder relative_workspace_path';
const CONTENT = 'contents text file_text file_content';
/** What models put before any tool's name. Another namespace, as in `staging.exec`, may mean another machine. */
const WRAPPER = /^(?:functions?|tools?|default_api|holdfast)[.:/]/i;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;

/** As much of a JSON Schema as says what shape a value has. */
export interface Shape {
  type?: unknown;
  properties?: Record<string, Shape>;
  required?: string[];
  items?: Shape;
}

interface Known {
  name: string;
  parameters: Shape;
}

/** A call that needs no respelling, or that cannot be read, comes back as it is. */
export function respell(call: { name: string; args: string }, tools: Known[]): typeof call & { parsed: ParsedArgs } {
  const tool = toolCalled(call.name, tools);
  const name = tool?.name ?? call.name;
  const needsNothing = call.args.trim() === '' && tool !== undefined && !tool.parameters.required?.length;
  const asSent = parseArgs(call.args);
  const parsed = asSent.ok ? asSent : parseArgs(needsNothing ? '{}' : strictJson(call.args));
  if (!parsed.ok) return { name, args: call.args, parsed: asSent };

  const args = tool ? respeltArgs(parsed.args, tool) : parsed.args;
  const isUnchanged = asSent.ok && args === asSent.args;
  return { name, args: isUnchanged ? call.args : JSON.stringify(args), parsed: { ok: true, args } };
}

/** JSON as models write it, spelt strictly. Text that is unfinished or has two readings stays as it is. */
function strictJson(text: string): string {
  const { complete, ambiguity, value } = scan(text);
  return complete && !ambiguity ? JSON.stringify(value) : text;
}

export function toolCalled<Tool extends { name: string }>(name: string, tools: Tool[]): Tool | undefined {
  const wanted = plain(name.replace(WRAPPER, ''));
  const fitting = tools.filter((tool) => isOneOf(wanted, `${tool.name} ${OTHER_NAMES[tool.name]?.tool ?? ''}`));
  return tools.find((tool) => tool.name === name) ?? (fitting.length === 1 ? fitting[0] : undefined);
}

/** The tool's own name for an argument, at any depth, or else the name as given. */
export function argumentCalled(given: string, { name, parameters }: Known): string {
  // A server's tool may take arguments that its schema does not list.
  const others = OTHER_NAMES[name]?.args;
  const own = others ? namesIn(parameters) : [];
  if (own.includes(given)) return given;
  return own.find((argument) => isOneOf(plain(given), `${argument} ${others?.[argument] ?? ''}`)) ?? given;
}

/** Gives the same object if nothing changes. */
export function respeltArgs(args: Args, tool: Known): Args {
  const respelt = inShape(args, tool.parameters, tool);
  return isObject(respelt) ? respelt : args;
}

function inShape(value: unknown, shape: Shape | undefined, tool: Known): unknown {
  if (!shape) return value;
  const decoded = typeof value === 'string' ? fromString(value, shape) : value;
  if (shape.type === 'object' && isObject(decoded)) return objectInShape(decoded, shape, tool);
  const list = shape.type === 'array' && isObject(decoded) ? [decoded] : decoded;
  if (shape.type !== 'array' || !Array.isArray(list)) return decoded;
  const items = list.map((item) => inShape(item, shape.items, tool));
  return items.every((item, index) => item === list[index]) ? list : items;
}

function fromString(text: string, { type }: Shape): unknown {
  if (type === 'string') return text;
  const word = text.trim().toLowerCase();
  if (type === 'boolean') return word === 'true' || word === 'false' ? word === 'true' : text;
  if (type === 'number' || type === 'integer')
    return NUMBER.test(word) && `${Number(word)}` === word ? Number(word) : text;
  if (type !== 'array' && type !== 'object') return text;
  const { complete, ambiguity, value } = scan(text);
  return complete && !ambiguity && typeof value === 'object' && value !== null ? value : text;
}

function objectInShape(object: Args, shape: Shape, tool: Known): Args {
  const listed = withItemInList(renamed(object, tool), shape);
  const entries = Object.entries(listed).map(
    ([name, value]) => [name, inShape(value, ownProperty(shape, name), tool)] as const,
  );
  return entries.every(([name, value]) => value === listed[name]) ? listed : Object.fromEntries(entries);
}

/** Where two names mean one argument, neither is chosen, and the other one is then refused as unknown. */
function renamed(object: Args, tool: Known): Args {
  const given = Object.keys(object);
  const meant = given.map((name) => argumentCalled(name, tool));
  const names = meant.map((name, index) => (meant.indexOf(name) === meant.lastIndexOf(name) ? name : given[index]));
  if (names.every((name, index) => name === given[index])) return object;
  return Object.fromEntries(Object.values(object).map((value, index) => [names[index], value]));
}

/** One edit whose fields stand beside the path, instead of in a list. */
function withItemInList(object: Args, shape: Shape): Args {
  const list = shape.required?.find(
    (name) => !Object.hasOwn(object, name) && shape.properties?.[name]?.items?.properties,
  );
  const item = list ? shape.properties?.[list]?.items : undefined;
  const isOfItem = ([name]: [string, unknown]): boolean =>
    Boolean(item && ownProperty(item, name) && !ownProperty(shape, name));
  const entries = Object.entries(object);
  if (!list || !entries.some(isOfItem)) return object;
  return {
    ...Object.fromEntries(entries.filter((entry) => !isOfItem(entry))),
    [list]: [Object.fromEntries(entries.filter(isOfItem))],
  };
}

function ownProperty({ properties = {} }: Shape, name: string): Shape | undefined {
  return Object.hasOwn(properties, name) ? properties[name] : undefined;
}

function namesIn({ properties = {}, items }: Shape): string[] {
  return [...Object.keys(properties), ...[...Object.values(properties), ...(items ? [items] : [])].flatMap(namesIn)];
}

function isOneOf(plainName: string, names: string): boolean {
  return plainName !== '' && names.split(' ').some((name) => plain(name) === plainName);
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[_\s-]/g, '');
}

// What other agents call Holdfast's tools and their arguments. Letter case, "_" and "-" play no part.
// A name is listed only if it can mean nothing else: "timeout" is missing because its unit varies.

interface OtherNames {
  tool: string;
  /** For each argument, at any depth. */
  args: Record<string, string>;
}

const OTHER_NAMES: Record<string, OtherNames> = {
  read_file: { tool: 'read view cat open_file view_file', args: { path: PATH, offset: 'start_line' } },
  list_files: { tool: 'ls glob list_dir list_directory find_files', args: { path: FOLDER, glob: 'pattern' } },
  search_files: {
    tool: 'grep search ripgrep grep_search search_file_content',
    args: { pattern: 'query regex', path: FOLDER, glob: 'include file_pattern', ignore_case: 'case_insensitive -i' },
  },
  get_diagnostics: { tool: 'diagnostics get_errors', args: { path: PATH } },
  write_file: { tool: 'write create_file write_to_file save_file', args: { path: PATH, content: CONTENT } },
  continue_file: { tool: '', args: { path: PATH, content: CONTENT } },
  edit_file: {
    tool: 'edit multi_edit replace str_replace search_replace replace_in_file replace_string_in_file',
    args: {
      path: PATH,
      edits: 'edit changes replacements',
      old_text: 'old old_str old_string search find',
      new_text: 'new new_str new_string replace replacement',
    },
  },
  apply_patch: { tool: '', args: { input: 'patch patch_text diff' } },
  find_symbol: { tool: '', args: { path: PATH, symbol: 'name' } },
  rename_symbol: { tool: '', args: { path: PATH, symbol: 'old_name' } },
  recall: { tool: '', args: {} },
  command_output: { tool: '', args: {} },
  ask_user: { tool: 'ask_question ask_followup_question', args: { options: 'choices' } },
  update_tasks: { tool: 'todo_write update_todos', args: { tasks: 'todos', text: 'content title task' } },
  explore: { tool: '', args: { question: 'query prompt' } },
  fetch_url: { tool: 'fetch web_fetch fetch_page read_url', args: { url: 'uri link' } },
  run_command: {
    tool: 'bash shell sh exec terminal execute_command exec_command run_shell_command run_terminal_cmd run_in_terminal',
    args: {
      command: 'cmd',
      cwd: `workdir working_dir working_directory ${FOLDER}`,
      background: 'run_in_background is_background',
    },
  },
};
