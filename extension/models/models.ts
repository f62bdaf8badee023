import type * as vscode from 'vscode';
import type { ModelAccess, ModelConfig } from '../../core/models/types';
import type { HostState } from '../../core/protocol/sidebar';
import { type Choices, TOUR } from '../choices';
import { readNetwork, readTimeouts, saveSetting, userSetting } from '../settings';

/** The configured models and their keys. A key goes from SecretStorage to the agent process, and nowhere else. */
export class Models {
  constructor(
    private readonly secrets: vscode.SecretStorage,
    private readonly choices: Choices,
  ) {}

  configured(): ModelConfig[] {
    const models = userSetting<unknown>('models');
    return Array.isArray(models) ? models.filter((config) => typeof config === 'object' && config !== null) : [];
  }

  /** The one picked for this conversation, else the first. */
  current(sessionId: string): ModelConfig | undefined {
    const { model } = this.choices.of(sessionId);
    return this.configured().find((config) => identity(config) === model) ?? this.configured()[0];
  }

  describe(sessionId: string): HostState['model'] {
    if (this.choices.of(sessionId).model === TOUR) return { label: 'Scripted tour', scripted: true };
    const config = this.current(sessionId);
    return config && { label: String(config.model), scripted: false };
  }

  async accessFor(sessionId: string): Promise<ModelAccess | 'tour' | null> {
    if (this.choices.of(sessionId).model === TOUR) return 'tour';
    const config = this.current(sessionId);
    return config ? this.accessTo(config) : null;
  }

  async accessTo(config: ModelConfig, newKey?: string): Promise<ModelAccess> {
    const apiKey = newKey ?? (await this.secrets.get(secretName(config)));
    return { config, apiKey, timeouts: readTimeouts(), network: readNetwork() };
  }

  /** Switches a conversation to a model, adding it to the settings if it is new. */
  async use(sessionId: string, config: ModelConfig): Promise<void> {
    const known = this.configured().some((other) => identity(other) === identity(config));
    if (!known) await saveSetting('models', [...this.configured(), config]);
    await this.choices.set(sessionId, { model: identity(config) });
  }

  /** An empty key removes the stored one. */
  async storeKey(config: ModelConfig, key: string): Promise<void> {
    const { secrets } = this;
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
