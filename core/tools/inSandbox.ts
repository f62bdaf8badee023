// Runs a command in the sandbox, and tells the model what the sandbox may have had to do with the outcome.

import { attempting } from '../base/errors';
import { firstFew } from '../base/text';
import type { Sandboxing, ToolResult } from '../session/types';
import type { Wrapper } from '../workspace/exec/shell';
import { contains, shownPath } from '../workspace/files/paths';
import { type Confinement, confine } from '../workspace/sandbox/confinement';
import { sandboxWrapper } from '../workspace/sandbox/sandbox';
import type { ToolContext } from './tool';

const WAY_OUT = 'run it again with unsandboxed: true, which asks the user';
const LIMITS: Record<Sandboxing, string> = {
  workspace: `It ran in a sandbox, which has no network, hides secrets, and lets only the workspace and $TMPDIR be changed. If that is why it failed, ${WAY_OUT}.`,
  readOnly:
    'It ran in the sandbox of plan mode, which has no network, hides secrets, and lets only $TMPDIR be changed.',
};
/** A later part of a command can succeed after the sandbox has stopped an earlier one. */
const BLOCKED =
  /read-only file system|permission denied|not permitted|resource busy|unreachable|resolve host|EROFS|EAI_AGAIN/i;

export async function inSandbox(
  { sandboxing, cwd, uncovered }: { sandboxing: Sandboxing; cwd: string; uncovered: string[] },
  { machine, sandbox, signal }: ToolContext,
  run: (wrapper: Wrapper) => Promise<ToolResult>,
): Promise<ToolResult> {
  const confinement = await attempting('set up the sandbox', () =>
    confine(machine, sandbox, { sandboxing, uncovered }, signal),
  );
  sandbox.readOnly = confinement.readOnly;
  const result = await run(sandboxWrapper(confinement, cwd));
  const hidden = hiddenPathsIn(result.text, confinement);
  const isBlocked = BLOCKED.test(result.text);
  const fixed = firstFew(
    uncovered.map((place) => shownPath(confinement.roots, place)),
    5,
  ).join(', ');
  const remarks = [
    (result.unsuccessful || isBlocked) && LIMITS[sandboxing],
    isBlocked && fixed && `These are read-only there, because Undo could not bring them back: ${fixed}.`,
    hidden.length > 0 && `The sandbox hides ${hidden.join(', ')}. Git takes that for a change, so do not stage it.`,
    result.backgroundId && `Nothing outside this command's sandbox can connect to it. For a server, ${WAY_OUT}.`,
  ].filter(Boolean);
  return { ...result, text: [result.text, ...remarks.map((remark) => `[${remark}]`)].join('\n') };
}

function hiddenPathsIn(output: string, { roots, hiddenFiles, hiddenFolders }: Confinement): string[] {
  return [...hiddenFolders, ...hiddenFiles]
    .filter((place) => roots.some((root) => contains(root, place)))
    .map((place) => shownPath(roots, place))
    .filter((path) => output.includes(` ${path}`));
}
