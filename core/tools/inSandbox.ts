// Runs a command in the sandbox, and tells the model what the sandbox may have had to do with the outcome.

import { attempting } from '../base/errors';
import { firstFew } from '../base/text';
import type { Sandboxing, ToolResult } from '../session/types';
import type { Wrapper } from '../workspace/exec/shell';
import { contains, shownPath } from '../workspace/files/paths';
import { confine, type SandboxTerms } from '../workspace/sandbox/confinement';
import type { ToolContext } from './tool';

const LIMITS: Record<Sandboxing, string> = {
  workspace:
    'It ran in a sandbox, which reaches other hosts only through $HTTPS_PROXY, hides secrets, and lets only the workspace and $TMPDIR be changed. If that is why it failed, run it again with unsandboxed: true, which asks the user.',
  readOnly:
    'It ran in the sandbox of plan mode, which has no network, hides secrets, and lets only $TMPDIR be changed.',
};
/** A later part of a command can succeed after the sandbox has stopped an earlier one. */
const BLOCKED =
  /read-only file system|permission denied|not permitted|resource busy|unreachable|resolve host|EROFS|EAI_AGAIN/i;

export async function inSandbox(
  terms: SandboxTerms,
  cwd: string,
  { machine, sandbox, hosts, background, signal }: ToolContext,
  run: (wrapper: Wrapper) => Promise<ToolResult>,
): Promise<ToolResult> {
  const around = { machine, hosts, hasJobs: () => background.running().length > 0 };
  const confinement = await attempting('set up the sandbox', () => confine(machine, sandbox, terms, signal));
  const result = await run(await attempting('set up the sandbox', () => sandbox.wrap(confinement, cwd, around)));
  // A program may give up before the user has answered.
  const allowedLate = result.backgroundId ? [] : await hosts.answers();
  const refused = [...hosts.refused];
  hosts.refused.clear();

  const { roots } = confinement;
  const names = (places: string[]): string =>
    firstFew(
      places.map((place) => shownPath(roots, place)),
      5,
    ).join(', ');
  const hidden = confinement.hidden
    .map(({ place }) => place)
    .filter((place) => roots.some((root) => contains(root, place)));
  const isBlocked = BLOCKED.test(result.text);
  const mayBeToBlame = (result.unsuccessful || isBlocked) && refused.length + allowedLate.length === 0;
  const remarks = [
    refused.length > 0 &&
      `The user has not allowed the sandbox to reach ${firstFew(refused).join(', ')}. Do not work round that.`,
    allowedLate.length > 0 && `The user allowed ${allowedLate.join(', ')} only after it had ended, so run it again.`,
    mayBeToBlame && LIMITS[terms.sandboxing],
    mayBeToBlame && hidden.length > 0 && `Hidden there, or shown without their secrets: ${names(hidden)}.`,
    isBlocked &&
      terms.uncovered.length > 0 &&
      `These are read-only there, because Undo could not bring them back: ${names(terms.uncovered)}.`,
  ].filter(Boolean);
  return { ...result, text: [result.text, ...remarks.map((remark) => `[${remark}]`)].join('\n') };
}
