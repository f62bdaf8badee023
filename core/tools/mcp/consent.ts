// Which of a workspace's servers the user has allowed. One empty file an entry, so two windows never clash.

import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Workspace } from '../../workspace/files/paths';
import { makePrivateFolder } from '../../workspace/files/storeWhole';
import type { ServerConfig } from './config';

export function hasConsent(workspace: Workspace, config: ServerConfig): boolean {
  return config.origin === 'user' || existsSync(consentFile(workspace, config));
}

export async function storeConsent(workspace: Workspace, config: ServerConfig): Promise<void> {
  const file = consentFile(workspace, config);
  makePrivateFolder(dirname(file));
  await writeFile(file, '');
}

function consentFile({ home }: Workspace, { hash }: ServerConfig): string {
  return join(home, 'mcp-consent', hash);
}
