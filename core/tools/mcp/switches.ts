// Which servers and tools the user has switched off. One empty file each, so two windows never clash.

import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hashOf } from '../../workspace/files/contents';
import type { Workspace } from '../../workspace/files/paths';
import { makePrivateFolder } from '../../workspace/files/storeWhole';
import type { ServerConfig } from './config';

/** Without a tool, it is about the whole server. */
export function isOff(workspace: Workspace, config: ServerConfig, tool?: string): boolean {
  return existsSync(switchFile(workspace, config, tool));
}

export async function storeSwitch(
  workspace: Workspace,
  config: ServerConfig,
  tool: string | undefined,
  on: boolean,
): Promise<void> {
  const file = switchFile(workspace, config, tool);
  makePrivateFolder(dirname(file));
  await (on ? rm(file, { force: true }) : writeFile(file, ''));
}

/** Unlike consent, a switch outlasts a change to the entry. */
function switchFile({ home }: Workspace, { file, name }: ServerConfig, tool?: string): string {
  return join(home, 'mcp-off', hashOf(JSON.stringify([file, name, tool])));
}
