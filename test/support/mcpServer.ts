// Configures and runs mcpServer.program.mjs for a sandbox.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { checkArgs } from '../../core/tools/checkArgs';
import { McpServers } from '../../core/tools/mcp/servers';
import { TempFolder } from '../../core/workspace/sandbox/tempFolder';
import type { Sandbox } from './sandbox';

const PROGRAM = fileURLToPath(new URL('./mcpServer.program.mjs', import.meta.url));
const logFile = (box: Sandbox) => join(box.root, 'mcp.log');

/** What the servers have done so far. */
export const serverLog = (box: Sandbox) =>
  fs.existsSync(logFile(box)) ? fs.readFileSync(logFile(box), 'utf8').trim().split('\n') : [];

export function stdioEntry(box: Sandbox, { flags = [], env = {}, ...rest } = {}) {
  return { command: process.execPath, args: [PROGRAM, ...flags], env: { LOG: logFile(box), ...env }, ...rest };
}

export async function httpEntry(box: Sandbox, rest = {}) {
  const child = spawn(process.execPath, [PROGRAM, '--http'], { env: { LOG: logFile(box) } });
  onTestFinished(() => void child.kill('SIGKILL'));
  child.stderr.resume();
  const [url] = await once(child.stdout, 'data');
  return { url: `${url}`.trim(), headers: { Authorization: 'Bearer dummy-token' }, ...rest };
}

export function configureUser(box: Sandbox, mcpServers: object): void {
  fs.mkdirSync(box.home, { recursive: true });
  fs.writeFileSync(join(box.home, 'mcp.json'), JSON.stringify({ mcpServers }));
}

export function configureWorkspace(box: Sandbox, mcpServers: object): void {
  box.write('.mcp.json', JSON.stringify({ mcpServers }));
}

export function startMcp(box: Sandbox, keychain?, network?) {
  const [announced, reported] = [[], []];
  const mcp = new McpServers(
    { home: box.home, roots: [box.workspace], network: async () => network },
    (servers) => announced.push(servers),
    keychain,
  );
  onTestFinished(() => mcp.close());
  const tools = () => mcp.tools(new AbortController().signal);
  return {
    mcp,
    announced,
    reported,
    tools,
    states: () => mcp.statuses().map(({ name, state }) => `${name}: ${state}`),
    async nextTurn(trusted = true) {
      await mcp.refresh({ trusted });
      mcp.restartFailed();
      return tools();
    },
    async use(name: string, args = {}, { signal = new AbortController().signal, maxChars = 10_000 } = {}) {
      const tool = (await tools()).find((offered) => offered.name.endsWith(`__${name}`));
      const tempFolder = new TempFolder();
      onTestFinished(() => tempFolder.remove());
      const plan = await tool.plan(checkArgs(tool, args), {
        sandbox: { tempFolder },
        signal,
        maxChars,
        progress: (text) => reported.push(text),
      });
      return (await plan.run()).result.text;
    },
  };
}
