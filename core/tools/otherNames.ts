// What other agents call Holdfast's tools and their arguments. Letter case, "_" and "-" play no part.
// A name is listed only if it can mean nothing else: "timeout" is missing because its unit varies.

const PATH = 'file_path file filename target_file absolute_path';
const FOLDER = 'dir directory dir_path folder relative_workspace_path';
const CONTENT = 'contents text file_text file_content';

export interface OtherNames {
  tool: string;
  /** For each argument, at any depth. */
  args: Record<string, string>;
}

export const OTHER_NAMES: Record<string, OtherNames> = {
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
  command_output: { tool: '', args: {} },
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
