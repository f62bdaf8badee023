// The tools as a small model is shown them. It fills in every optional argument and loses its way in a long list, so
// it gets few tools, with one sentence each and no argument that it can do without. docs/evaluation.md has the figures.
import type { ToolSpec } from '../models/types';
import type { Tool } from './tool';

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

export function leanTools(tools: Tool[]): Tool[] {
  return tools.flatMap((tool) => (LEAN_FORMS[tool.name] ? { ...tool, shown: LEAN_FORMS[tool.name] } : []));
}
