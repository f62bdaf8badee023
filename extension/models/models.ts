import * as vscode from 'vscode';
import type { ModelAccess, ModelConfig } from '../../core/models/types';
import type { HostState } from '../../core/protocol/sidebar';
import { readNetwork, readTimeouts, saveSetting, userSetting } from '../settings';

const CHOSEN = 'chosenModel';

/** The configured models and their keys. A key goes from SecretStorage to the agent process, and nowhere else. */
export class Models {
  private touring = false;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;

  constructor(private readonly context: Pick<vscode.ExtensionContext, 'secrets' | 'workspaceState'>) {}

  configured(): ModelConfig[] {
    const models = userSetting<unknown>('models');
    return Array.isArray(models) ? models.filter((config) => typeof config === 'object' && config !== null) : [];
  }

  /** The one picked in this workspace, else the first. */
  current(): ModelConfig | undefined {
    const chosen = this.context.workspaceState.get(CHOSEN);
    return this.configured().find((config) => identity(config) === chosen) ?? this.configured()[0];
  }

  describe(): HostState['model'] {
    if (this.touring) return { label: 'Scripted tour', scripted: true };
    const config = this.current();
    return config && { label: String(config.model), scripted: false };
  }

  async connection(): Promise<ModelAccess | 'tour' | null> {
    if (this.touring) return 'tour';
    const config = this.current();
    return config ? this.connectionTo(config) : null;
  }

  async connectionTo(config: ModelConfig, newKey?: string): Promise<ModelAccess> {
    const apiKey = newKey ?? (await this.context.secrets.get(secretName(config)));
    return { config, apiKey, timeouts: readTimeouts(), network: readNetwork() };
  }

  setTouring(touring: boolean): void {
    this.touring = touring;
    this.changed.fire();
  }

  /** Switches to a model, adding it to the settings if it is new. */
  async use(config: ModelConfig): Promise<void> {
    const known = this.configured().some((other) => identity(other) === identity(config));
    if (!known) await saveSetting('models', [...this.configured(), config]);
    await this.context.workspaceState.update(CHOSEN, identity(config));
    this.setTouring(false);
  }

  /** An empty key removes the stored one. */
  async storeKey(config: ModelConfig, key: string): Promise<void> {
    const { secrets } = this.context;
    await (key ? secrets.store(secretName(config), key) : secrets.delete(secretName(config)));
  }
}

function identity({ provider, baseUrl, model }: ModelConfig): string {
  return JSON.stringify([provider, baseUrl, model]);
}

/** A key belongs to one server, so that changing the address never sends it to another. */
function secretName({ provider = 'openai-compatible', baseUrl = '' }: ModelConfig): string {
  const address = String(baseUrl).trim();
  return `key ${String(provider).trim().toLowerCase()} ${URL.canParse(address) ? new URL(address).origin : address}`;
}
