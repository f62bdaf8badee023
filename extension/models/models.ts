import type * as vscode from 'vscode';
import { KeyedQueue } from '../../core/base/async';
import { isSameJson } from '../../core/base/values';
import type { ModelAccess, ModelConfig, Network } from '../../core/models/types';
import type { AgentApi } from '../../core/protocol/agent';
import type { Remote } from '../../core/protocol/rpc';
import { readNetwork, readTimeouts, saveSetting, userSetting } from '../settings';
import { entriesOf, identity, isEntry, type ModelEntry } from './entries';
import { Keys } from './keys';
import { Relay } from './relay';

/** The configured models, and which of them each conversation uses. */
export class Models {
  readonly keys: Keys;
  readonly relay = new Relay();
  /** The editor takes a moment to save the list, and the next change must build on it. */
  private readonly changes = new KeyedQueue();

  constructor(
    secrets: vscode.SecretStorage,
    private readonly agent: Remote<AgentApi>,
  ) {
    const inSettings = (): ModelConfig[] => [userSetting('models'), userSetting('localServers')].flat().filter(isEntry);
    this.keys = new Keys(secrets, agent, inSettings);
  }

  configured(): ModelEntry[] {
    return entriesOf();
  }

  /** Undefined in the tour, and if the conversation's model is not in the list. */
  async current(sessionId: string): Promise<ModelEntry | undefined> {
    const place = await this.agent('modelOf', { sessionId });
    return place === 'tour' ? undefined : this.configured()[place];
  }

  async accessTo(config: ModelConfig, newKey?: string): Promise<ModelAccess> {
    const apiKey = newKey || (await this.keys.get(config));
    return { config, apiKey, timeouts: readTimeouts(), network: await this.network() };
  }

  async network(): Promise<Network> {
    return { ...readNetwork(), relay: await this.relay.address() };
  }

  pick(sessionId: string, model: ModelConfig): Promise<void> {
    return this.agent('intent', { sessionId, intent: { type: 'choose', model } });
  }

  /** Switches a conversation to a model, adding it to the settings if it is new. */
  use(sessionId: string, config: ModelConfig): Promise<void> {
    return this.changes.run('models', async () => {
      const listed = this.configured().find(({ id }) => id === identity(config));
      if (!listed) await saveSetting('models', [...listToChange(), config]);
      await this.pick(sessionId, listed?.config ?? config);
    });
  }

  /** New conversations begin with the first entry. */
  makeDefault({ index }: ModelEntry): Promise<void> {
    return this.changes.run('models', () =>
      saveSetting('models', [listToChange()[index], ...listToChange().toSpliced(index, 1)]),
    );
  }

  /** Puts `config` in an entry's place, or with none removes the entry. Conversations stay with their entries. */
  replace(entry: ModelEntry, config?: ModelConfig): Promise<void> {
    return this.changes.run('models', async () => {
      const list = listToChange();
      if (!isSameJson(list[entry.index], entry.config))
        throw new Error('The list of models changed meanwhile, so it was left as it is. Try again.');
      if (config) await this.agent('modelEdited', { from: entry.config, to: config });
      await saveSetting('models', list.toSpliced(entry.index, 1, ...(config ? [config] : [])));
    });
  }
}

function listToChange(): unknown[] {
  const list = userSetting<unknown>('models');
  if (!Array.isArray(list)) throw new Error('The setting holdfast.models is not a list. Correct it first.');
  return list;
}
