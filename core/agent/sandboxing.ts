import type { Settings } from '../protocol/settings';
import type { ConversationHost } from '../workspace/host';
import { sandboxWanted } from './policy';

/** Why the mode cannot have the sandbox that it wants. In the other modes, none is looked for. */
export async function findSandboxProblem({ roots }: ConversationHost, settings: Settings): Promise<string | undefined> {
  return sandboxWanted(settings) && (await import('../workspace/sandbox/sandbox')).sandboxProblem(roots);
}
