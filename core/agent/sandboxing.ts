import type { Settings } from '../protocol/settings';
import type { Host } from '../workspace/host';
import { sandboxWanted } from './policy';

/** Why the mode cannot have the sandbox that it wants. In the other modes, none is looked for. */
export async function findSandboxProblem({ roots }: Host, settings: Settings): Promise<string | undefined> {
  return sandboxWanted(settings) && (await import('../workspace/sandbox/sandbox')).sandboxProblem(roots);
}
