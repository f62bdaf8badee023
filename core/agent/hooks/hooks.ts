// When hooks run, what they are given, and what their answers mean for a turn.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fieldsOf, listOf } from '../../models/json';
import { actions } from '../../session/slice';
import type { ToolCall } from '../../session/types';
import { absolutePath } from '../../workspace/files/paths';
import { OWN_SETTINGS, PLACES } from '../../workspace/projectFiles';
import { type CommandWatch, type Hooks, note, type Scope } from '../turn';
import type { HookAnswer } from './run';
import type { HookRunner, Occasion } from './runner';

const MAX_SENDINGS_BACK = 5;
/** Claude Code's names, which hooks are written for. The first is the one that a hook is told. */
const OTHER_NAMES: Record<string, string[]> = {
  run_command: ['Bash'],
  read_file: ['Read'],
  write_file: ['Write'],
  continue_file: ['Write', 'Edit'],
  edit_file: ['Edit', 'MultiEdit'],
  apply_patch: ['Edit', 'MultiEdit', 'Write'],
  rename_symbol: ['Edit', 'MultiEdit'],
  search_files: ['Grep'],
  list_files: ['Glob'],
  fetch_url: ['WebFetch'],
  explore: ['Task', 'Agent'],
  update_tasks: ['TodoWrite'],
  ask_user: ['AskUserQuestion'],
};

/** One conversation's hooks. */
export function hooksOf(scope: Scope, watcher: CommandWatch): Hooks {
  let runner: HookRunner | undefined;
  let [hasStarted, isHalted] = [false, false];
  const passed = new Set<string>();
  let sentBack = { turn: '', times: 0 };

  async function run(occasion: Occasion): Promise<HookAnswer> {
    const { host } = scope;
    const files = [
      ...host.roots.slice(0, 1).map((root) => ({ root, file: join(host.home, OWN_SETTINGS), isOwn: true })),
      ...host.roots.flatMap((root) => PLACES.hooks.map((name) => ({ root, file: join(root, name), isOwn: false }))),
    ].filter(({ file }) => existsSync(file));
    if (files.length === 0 || (await host.settings()).readOnly === 'untrusted') return {};
    runner ??= new (await import('./runner')).HookRunner(scope, watcher);
    const answers = await runner.run(files, occasion);
    isHalted ||= answers.some(({ halt }) => halt);
    return together(answers);
  }

  /** A write to several files is put to the hooks once for each. */
  async function forCall(
    event: Occasion['event'],
    call: ToolCall,
    args: unknown,
    files: string[],
    more: object,
    signal: AbortSignal,
  ): Promise<HookAnswer> {
    const names = [...(OTHER_NAMES[call.name] ?? []), call.name];
    const answers: HookAnswer[] = [];
    for (const path of files.length > 0 ? files : [undefined]) {
      const input = {
        tool_name: names[0],
        tool_use_id: call.id,
        ...more,
        tool_input: inputOf(args, path && scope.host.roots.length > 0 ? absolutePath(scope.host.roots, path) : path),
      };
      answers.push(await run({ event, names, input, callId: call.id, signal }));
    }
    return together(answers);
  }

  return {
    async beforeRequest(signal) {
      const { history } = scope.store.session;
      const lastReply = history.findLastIndex(({ kind }) => kind === 'reply');
      const tell = ({ forModel }: HookAnswer): unknown => forModel && note(scope, { tone: 'info', forModel });
      const source = lastReply < 0 ? 'startup' : 'resume';
      if (!hasStarted) tell(await run({ event: 'SessionStart', names: [source], input: { source }, signal }));
      hasStarted ||= !signal.aborted;
      for (const message of history.slice(lastReply + 1)) {
        if (message.kind !== 'user' || message.blocked || passed.has(message.id)) continue;
        const answer = await run({ event: 'UserPromptSubmit', input: { prompt: message.text }, signal });
        isHalted ||= answer.block !== undefined;
        if (answer.block || answer.halt) scope.store.dispatch(actions.messageBlocked({ id: message.id }));
        else if (!signal.aborted && passed.add(message.id)) tell(answer);
      }
      const goesOn = !isHalted;
      isHalted = false;
      return goesOn;
    },

    async beforeCall(call, args, files, signal) {
      const answer = isHalted
        ? { halt: 'It has ended the turn.' }
        : await forCall('PreToolUse', call, args, files, {}, signal);
      const why = answer.block ?? answer.halt;
      if (why) throw new Error(`A hook blocked this call: ${why}`);
      return answer;
    },

    async afterCall(call, args, files, result, signal) {
      const response = { success: !result.unsuccessful, stdout: result.command?.output, output: result.text };
      const { block, forModel } = await forCall('PostToolUse', call, args, files, { tool_response: response }, signal);
      return [block && `A hook objects: ${block}`, forModel].filter(Boolean).join('\n');
    },

    async beforeEnd(lastWords, signal) {
      const { turn } = scope.store.session;
      if (sentBack.turn !== turn) sentBack = { turn, times: 0 };
      const input = { stop_hook_active: sentBack.times > 0, last_assistant_message: lastWords };
      const { block, halt } = await run({ event: 'Stop', input, signal });
      isHalted = false;
      if (!block || halt) return true;
      const hasTried = sentBack.times++ >= MAX_SENDINGS_BACK;
      if (hasTried)
        note(scope, {
          tone: 'warning',
          forUser: `The hook has sent the model back ${MAX_SENDINGS_BACK} times, so the turn ends here.`,
        });
      else note(scope, { tone: 'info', forModel: `A hook says that you are not done: ${block}` });
      return hasTried;
    },
  };
}

/** The most careful answer counts. */
function together(answers: HookAnswer[]): HookAnswer {
  const joined = (field: 'block' | 'halt' | 'forModel'): string | undefined =>
    answers.flatMap((answer) => answer[field] || []).join('\n') || undefined;
  const permission = (['ask', 'allow'] as const).find((wanted) =>
    answers.some((answer) => answer.permission === wanted),
  );
  return { block: joined('block'), halt: joined('halt'), forModel: joined('forModel'), permission };
}

/** Our arguments, and beside them the same under Claude Code's names. */
function inputOf(args: unknown, file: string | undefined): object {
  const own = fieldsOf(args);
  const edits = listOf(own.edits)
    .map(fieldsOf)
    .map((edit) => ({ ...edit, old_string: edit.old_text, new_string: edit.new_text }));
  return { ...own, ...edits[0], ...(edits.length > 0 && { edits }), ...(file && { file_path: file }) };
}
