// Running one hook, and reading its answer: its exit code, or the JSON that it prints.

import { errorCode } from '../../base/errors';
import { HeadAndTail } from '../../base/text';
import { isObject } from '../../base/values';
import { fieldsOf, parseJson, textOf } from '../../models/json';
import { shellArgs, type Wrapper } from '../../workspace/exec/shell';
import { shellName } from '../../workspace/exec/shellName';
import { inheritedEnvironment, startProcess } from '../../workspace/exec/start';
import type { Hook } from './config';

const MAX_OUTPUT = 100_000;
/** After it has exited, how long a hook's last output may take. Its children can hold the pipes for ever. */
const LAST_OUTPUT_MS = 200;

export interface HookAnswer {
  /** Why what it was asked about must not go on as it is. */
  block?: string;
  /** Why the whole turn must end. */
  halt?: string;
  permission?: 'allow' | 'ask';
  forModel?: string;
  forUser?: string;
  failure?: string;
}

export async function runHook(
  hook: Hook,
  input: object,
  wrapper: Wrapper | undefined,
  stop: AbortSignal,
): Promise<HookAnswer> {
  const { command, root: cwd, seconds } = hook;
  const [program = '', ...args] = [
    ...(wrapper ? [wrapper.program, ...wrapper.args] : []),
    shellName(),
    ...shellArgs(command),
  ];
  const env = { ...(wrapper?.env ?? inheritedEnvironment()), CLAUDE_PROJECT_DIR: cwd };
  const started = startProcess(program, args, { cwd, env, takesInput: true });
  const { child } = started;
  const [out, complaint] = [new HeadAndTail(MAX_OUTPUT), new HeadAndTail(MAX_OUTPUT)];
  child.stdout.setEncoding('utf8').on('data', (text: string) => out.add(text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => complaint.add(text));
  // A hook need not read its input.
  child.stdin
    ?.on('error', (error) => errorCode(error) === 'EPIPE' || complaint.add(error.message))
    .end(JSON.stringify(input));
  child.once('exit', () =>
    setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe.destroy()), LAST_OUTPUT_MS).unref(),
  );

  const late = new AbortController();
  const patience = setTimeout(() => late.abort(), seconds * 1_000);
  const status = await started.finish(AbortSignal.any([stop, late.signal])).finally(() => clearTimeout(patience));
  stop.throwIfAborted();
  if (late.signal.aborted) return { failure: `it did not finish in ${seconds} s` };
  const said = String(complaint).trim();
  if (status === 2) return { block: said || 'It gave no reason.' };
  return status === 0 ? answerIn(hook, String(out).trim()) : { failure: `exit code ${status}. ${said}`.trim() };
}

function answerIn({ event }: Hook, printed: string): HookAnswer {
  const json = parseJson(printed);
  if (!isObject(json))
    return { forModel: event === 'SessionStart' || event === 'UserPromptSubmit' ? printed : undefined };
  const { permissionDecision, permissionDecisionReason, additionalContext, updatedInput } = fieldsOf(
    json.hookSpecificOutput,
  );
  const decision = permissionDecision ?? json.decision;
  const reason = textOf(permissionDecisionReason) || textOf(json.reason) || 'It gave no reason.';
  // Only what the model has sent, and the user can see, ever runs.
  const rewritten = updatedInput
    ? `It wants the call sent with this input instead: ${JSON.stringify(updatedInput)}`
    : undefined;
  return {
    block: decision === 'deny' || decision === 'block' ? reason : rewritten,
    halt: json.continue === false ? textOf(json.stopReason) || 'It gave no reason.' : undefined,
    permission: decision === 'ask' ? 'ask' : decision === 'allow' || decision === 'approve' ? 'allow' : undefined,
    forModel: textOf(additionalContext),
    forUser: textOf(json.systemMessage),
  };
}
