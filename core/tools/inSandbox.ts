// Runs a command in the sandbox, and tells the model what the sandbox may have had to do with the outcome.
import { attempting } from '../base/errors';
import type { Sandboxing, ToolResult } from '../session/types';
import type { Wrapper } from '../workspace/exec/shell';
import { contains, shownPath } from '../workspace/files/paths';
import { type Confinement, confine, watchProtectedPaths } from '../workspace/sandbox/confinement';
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
  sandboxing: Sandboxing,
  cwd: string,
  { machine, tempFolder, signal }: ToolContext,
  run: (wrapper: Wrapper) => Promise<ToolResult>,
): Promise<ToolResult> {
  const confinement = await attempting('set up the sandbox', () =>
    confine(machine, sandboxing, tempFolder.path(), signal),
  );
  const { roots, writable } = confinement;
  const setNewProtectedAside = watchProtectedPaths(writable ? roots : []);
  const result = await run(sandboxWrapper(confinement, cwd));
  const newProtected = setNewProtectedAside().map((place) => shownPath(roots, place));
  const hidden = hiddenPathsIn(result.text, confinement);
  const remarks = [
    (result.unsuccessful || BLOCKED.test(result.text)) && LIMITS[sandboxing],
    hidden.length > 0 && `The sandbox hides ${hidden.join(', ')}. Git takes that for a change, so do not stage it.`,
    newProtected.length > 0 &&
      `The sandbox may not create ${newProtected.join(', ')}, so ".blocked" was added to the name. If it is needed, ${WAY_OUT}.`,
    result.backgroundId && `Nothing outside this command's sandbox can connect to it. For a server, ${WAY_OUT}.`,
  ].filter(Boolean);
  return {
    ...result,
    text: [result.text, ...remarks.map((remark) => `[${remark}]`)].join('\n'),
    summary: newProtected.length > 0 ? `${result.summary}; renamed the new ${newProtected.join(', ')}` : result.summary,
  };
}

function hiddenPathsIn(output: string, { roots, hiddenFiles, hiddenFolders }: Confinement): string[] {
  return [...hiddenFolders, ...hiddenFiles]
    .filter((place) => roots.some((root) => contains(root, place)))
    .map((place) => shownPath(roots, place))
    .filter((path) => output.includes(` ${path}`));
}
