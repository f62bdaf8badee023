// Keeps the running servers in step with the configuration, trust and consent.

import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { unlessAborted } from '../../base/async';
import { attempting } from '../../base/errors';
import { isSameJson } from '../../base/values';
import type { McpStatus, McpSwitch } from '../../protocol/setUp';
import { hashOf } from '../../workspace/files/contents';
import type { Workspace } from '../../workspace/files/paths';
import { makePrivateFolder } from '../../workspace/files/storeWhole';
import type { Tool } from '../tool';
import type { Configured, ServerConfig } from './config';
import { readConfig } from './config';
import { Server } from './server';
import type { Keychain } from './signIn';

export class McpServers {
  private servers: Server[] = [];
  private trusted = false;
  private closed = false;
  private refreshing: Promise<void> = Promise.resolve();
  private leaving: Promise<unknown> = Promise.resolve();
  private announced = '[]';

  constructor(
    private readonly workspace: Configured,
    private readonly changed: (servers: McpStatus[]) => void,
    private readonly keychain?: Keychain,
  ) {}

  statuses(): McpStatus[] {
    return this.servers.map((server) => server.status());
  }

  /**
   * Reads the configuration and starts or ends servers to match. Untrusted: none runs.
   * It never rejects, does not wait for servers, and leaves one that has failed as it is.
   */
  refresh({ trusted }: { trusted: boolean }): Promise<void> {
    this.refreshing = this.refreshing.then(() => this.match(trusted));
    return this.refreshing;
  }

  /** For the start of a turn, which wants their tools. */
  restartFailed(): void {
    for (const server of this.servers) server.reviveIfFailed();
  }

  /**
   * Starts a server again, or signs in to one that wants that.
   * For a workspace's server this is the user's consent, which is stored unless `remember` is false.
   * The configuration is not read again, so the consent is to the entry that `statuses` showed.
   */
  async start(name: string, { remember = true }: { remember?: boolean } = {}): Promise<void> {
    const server = this.named(name);
    if (server.status().state === 'needsSignIn') return server.signIn();
    const { config } = server;
    if ('mistake' in config) throw new Error(config.mistake);
    if (remember && !hasConsent(this.workspace, config))
      await attempting(`store the consent to "${name}"`, () => storeConsent(this.workspace, config));
    if (this.servers.includes(server)) server.start();
  }

  signOut(name: string): Promise<void> {
    return this.named(name).signOut();
  }

  async setSwitch({ name, tool, on }: McpSwitch): Promise<void> {
    await attempting('store the switch', () => storeSwitch(this.workspace, this.named(name).config, tool, on));
    await this.refresh({ trusted: this.trusted });
  }

  /** The ready servers by name, without waiting for any. */
  ready(): Map<string, NonNullable<ReturnType<Server['ready']>>> {
    return new Map(
      this.servers.flatMap((server) => {
        const ready = server.ready();
        return ready ? [[server.config.name, ready]] : [];
      }),
    );
  }

  /** Waits a bounded time for the servers that are still starting. Never rejects. */
  async settled(signal: AbortSignal): Promise<void> {
    const started = (): Promise<unknown> =>
      this.refreshing.then(() => Promise.all(this.servers.map((server) => server.settled)));
    await unlessAborted(started, signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
  }

  /** The tools of the ready servers, in a stable order. */
  async tools(signal: AbortSignal): Promise<Tool[]> {
    await this.settled(signal);
    const byName = new Map(this.servers.flatMap((server) => server.tools()).map((tool) => [tool.name, tool]));
    // A prompt cache holds only while the order does.
    return [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async close(): Promise<void> {
    this.closed = true;
    this.keepOnly([]);
    await this.leaving;
  }

  private async match(trusted: boolean): Promise<void> {
    this.trusted = trusted;
    const configs = trusted ? await readConfig(this.workspace) : [];
    if (this.closed) return;
    this.keepOnly(
      configs.map(
        (config) =>
          this.servers.find((server) => isSameJson(server.config, config)) ??
          new Server(config, {
            changed: () => this.announce(),
            isOff: (tool) => isOff(this.workspace, config, tool),
            keychain: this.keychain,
            network: async () => this.workspace.network?.(),
          }),
      ),
    );
    for (const server of this.servers) {
      server.switchTo(!isOff(this.workspace, server.config));
      if (server.status().state === 'needsConsent' && hasConsent(this.workspace, server.config)) server.start();
    }
    this.announce();
  }

  private named(name: string): Server {
    const server = this.servers.find(({ config }) => config.name === name);
    if (!server)
      throw new Error(`There is no MCP server "${name}"${this.trusted ? '' : ' in an untrusted workspace'}.`);
    return server;
  }

  private keepOnly(servers: Server[]): void {
    const dropped = this.servers.filter((server) => !servers.includes(server));
    this.servers = servers;
    this.leaving = Promise.all([this.leaving, ...dropped.map((server) => server.close())]).then(() => undefined);
  }

  /** Deferred, so that the steps of one refresh are announced as one change. */
  private announce(): void {
    queueMicrotask(() => {
      const statuses = this.statuses();
      if (this.closed || JSON.stringify(statuses) === this.announced) return;
      this.announced = JSON.stringify(statuses);
      this.changed(statuses);
    });
  }
}

// Which of a workspace's servers the user has allowed. One empty file an entry, so two windows never clash.

function hasConsent(workspace: Workspace, config: ServerConfig): boolean {
  return config.origin === 'user' || existsSync(consentFile(workspace, config));
}

async function storeConsent(workspace: Workspace, config: ServerConfig): Promise<void> {
  const file = consentFile(workspace, config);
  makePrivateFolder(dirname(file));
  await writeFile(file, '');
}

function consentFile({ home }: Workspace, { hash }: ServerConfig): string {
  return join(home, 'mcp-consent', hash);
}

// Which servers and tools the user has switched off. One empty file each, so two windows never clash.

/** Without a tool, it is about the whole server. */
function isOff(workspace: Workspace, config: ServerConfig, tool?: string): boolean {
  return existsSync(switchFile(workspace, config, tool));
}

async function storeSwitch(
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
