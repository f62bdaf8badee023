import type { Model } from '../../models/types';
import type { McpServers } from '../../tools/mcp/servers';
import { builtInTools, toolSpec } from '../../tools/toolbox';
import { hashOf } from '../../workspace/files/contents';
import type { Host } from '../../workspace/host';
import { refusalOf, sandboxWanted } from '../policy';
import { findSandboxProblem } from '../sandboxing';
import type { Turn } from '../turn';
import { instructionsRoom } from './budget';
import { systemPrompt } from './systemPrompt';

/** The system prompt and the tools, fixed for a turn so that prompt caches and signed reasoning hold. */
export async function turnSetting(
  host: Host,
  model: Model,
  mcp: McpServers | undefined,
  signal: AbortSignal,
): Promise<Pick<Turn, 'system' | 'tools' | 'setting'>> {
  const settings = await host.settings();
  await mcp?.refresh({ trusted: settings.readOnly !== 'untrusted' });
  mcp?.restartFailed();
  const remote = refusalOf('remote', settings) ? [] : ((await mcp?.tools(signal)) ?? []);
  const sandbox = (await findSandboxProblem(host, settings)) ? undefined : sandboxWanted(settings);
  const tools = [
    ...builtInTools.filter(({ face }) => !refusalOf(face.kind, settings, sandbox !== undefined)),
    ...remote,
  ];
  const system = await systemPrompt(host, settings, instructionsRoom(model), sandbox);
  return { system, tools, setting: hashOf(system + JSON.stringify(tools.map(toolSpec))).slice(0, 8) };
}
