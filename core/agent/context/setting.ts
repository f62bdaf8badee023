import type { Model } from '../../models/types';
import type { McpServers } from '../../tools/mcp/servers';
import { builtInTools, toolSpec } from '../../tools/toolbox';
import { hashOf } from '../../workspace/files/contents';
import { refusalOf, sandboxWanted } from '../policy';
import { findSandboxProblem } from '../sandboxing';
import type { Scope, Turn } from '../turn';
import { instructionsRoom } from './budget';
import { remoteTools, serverNotes } from './remoteTools';
import { systemPrompt } from './systemPrompt';

/** The system prompt and the tools, fixed for a turn so that prompt caches and signed reasoning hold. */
export async function turnSetting(
  scope: Scope,
  model: Model,
  mcp: McpServers | undefined,
  signal: AbortSignal,
): Promise<Pick<Turn, 'system' | 'tools' | 'setting'>> {
  const { host } = scope;
  const settings = await host.settings();
  await mcp?.refresh({ trusted: settings.readOnly !== 'untrusted' });
  mcp?.restartFailed();
  const remote = mcp && !refusalOf('remote', settings) ? await remoteTools(scope, model, mcp, signal) : [];
  const sandbox = (await findSandboxProblem(host, settings)) ? undefined : sandboxWanted(settings);
  const tools = [
    ...builtInTools.filter(({ face }) => !refusalOf(face.kind, settings, sandbox !== undefined)),
    ...remote,
  ];
  const notes = mcp && remote.length > 0 ? serverNotes(model, mcp) : [];
  const system = [await systemPrompt(host, settings, instructionsRoom(model), sandbox), ...notes].join('\n\n');
  return { system, tools, setting: hashOf(system + JSON.stringify(tools.map(toolSpec))).slice(0, 8) };
}
