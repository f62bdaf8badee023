import type * as vscode from 'vscode';
import { KeyedQueue } from '../../core/base/async';
import type { AgentApi } from '../../core/protocol/agent';
import type { Remote } from '../../core/protocol/rpc';
import type { ServerAddress } from '../../core/protocol/setUp';

/** The API keys, one for each endpoint. A key goes from SecretStorage to the agent process, and nowhere else. */
export class Keys {
  private readonly queue = new KeyedQueue();
  /** Each look at the storage waits for the window, which is busy drawing just when a message is sent. */
  private readonly known = new Map<string, string | undefined>();

  constructor(
    private readonly secrets: vscode.SecretStorage,
    private readonly agent: Remote<AgentApi>,
    private readonly serversInSettings: () => ServerAddress[],
  ) {
    secrets.onDidChange(({ key }) => this.known.delete(key));
  }

  get(server: ServerAddress): Promise<string | undefined> {
    return this.inTurn(async () => {
      const name = await this.nameOf(server);
      return name && ((await this.read(name)) ?? (await this.read(nameByHost(server))));
    });
  }

  store(server: ServerAddress, key: string): Promise<void> {
    return this.inTurn(async () => {
      const name = await this.nameOf(server);
      if (!name) throw new Error('The key was not stored, because the address is not valid.');
      await this.write(name, key);
    });
  }

  remove(server: ServerAddress): Promise<void> {
    return this.inTurn(async () => {
      const name = await this.nameOf(server);
      if (name) await this.write(name);
      await this.write(nameByHost(server));
    });
  }

  /** Servers with the same name share a key. One whose address cannot work has no name. */
  async nameOf({ provider, baseUrl }: ServerAddress): Promise<string | undefined> {
    const found = await this.agent('endpointOf', { provider, baseUrl });
    return 'endpoint' in found ? `endpoint key ${found.endpoint}` : undefined;
  }

  private async read(name: string): Promise<string | undefined> {
    if (!this.known.has(name)) this.known.set(name, await this.secrets.get(name));
    return this.known.get(name);
  }

  private async write(name: string, key?: string): Promise<void> {
    await (key === undefined ? this.secrets.delete(name) : this.secrets.store(name, key));
    this.known.delete(name);
  }

  /** One at a time, so that a key that is being moved does not come back after it was removed. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.queue.run('keys', () => this.moveKeysByHost().then(work));
  }

  /** Version 0.1 kept one key for a host. It goes to that host's endpoints in the settings, and to none added later. */
  private async moveKeysByHost(): Promise<void> {
    const moved = new Set<string>();
    for (const server of this.serversInSettings()) {
      const key = await this.read(nameByHost(server));
      const name = key && (await this.nameOf(server));
      if (!key || !name) continue;
      if (!(await this.read(name))) await this.write(name, key);
      moved.add(nameByHost(server));
    }
    for (const name of moved) await this.write(name);
  }
}

function nameByHost({ provider = 'openai-compatible', baseUrl = '' }: ServerAddress): string {
  const address = String(baseUrl).trim();
  return `key ${String(provider).trim().toLowerCase()} ${URL.canParse(address) ? new URL(address).origin : address}`;
}
