import type { Model } from '../../models/types';
import type { McpServers } from '../../tools/mcp/servers';
import { shownSpec, toolsFor } from '../../tools/toolbox';
import { hashOf } from '../../workspace/files/contents';
import { refusalOf, sandboxWanted } from '../policy';
import { findSandboxProblem } from '../sandboxing';
import { type Scope, type Turn, tellOnce } from '../turn';
import { instructionsRoom } from './budget';
import { standingInstructions } from './instructions';
import { remoteTools, serverNotes } from './remoteTools';
import { findSkills, listSkills } from './skills';
import { leanPrompt, systemPrompt } from './systemPrompt';

/** The system prompt and the tools, fixed for a turn so that prompt caches and signed reasoning hold. */
export async function turnSetting(
  scope: Scope,
  model: Model,
  mcp: McpServers | undefined,
  signal: AbortSignal,
): Promise<Pick<Turn, 'system' | 'tools' | 'setting' | 'instructions'>> {
  const { host } = scope;
  const settings = await host.settings();
  await mcp?.refresh({ trusted: settings.readOnly !== 'untrusted' });
  mcp?.restartFailed();
  const remote = mcp && !refusalOf('remote', settings) ? await remoteTools(scope, model, mcp, signal) : [];
  const sandbox = (await findSandboxProblem(host, settings)) ? undefined : sandboxWanted(settings);
  const tools = [
    ...toolsFor(model).filter(({ face }) => !refusalOf(face.kind, settings, sandbox !== undefined)),
    ...remote,
  ];
  const notes = mcp && remote.length > 0 ? serverNotes(model, mcp) : [];
  const room = instructionsRoom(model);
  const [instructions, found] = await Promise.all([standingInstructions(host, settings, room), findSkills(host)]);
  const extras = [...instructions, listSkills(host.roots, found.skills, room / 2)];
  for (const problem of [...found.problems, ...extras.flatMap((extra) => extra.problem ?? [])])
    tellOnce(scope, problem);
  const added = [...extras.map(({ text }) => text), ...notes];
  const system = model.lean
    ? leanPrompt(host.roots, settings, added)
    : systemPrompt(host.roots, settings, added, sandbox);
  const setting = hashOf(system + JSON.stringify(tools.map(shownSpec))).slice(0, 8);
  return { system, tools, setting, instructions: instructions.map(({ path }) => path) };
}
