import type * as vscode from 'vscode';
import type { ModelAccess, ModelConfig, Network } from '../../core/models/types';
import type { AgentApi } from '../../core/protocol/agent';
import type { Remote } from '../../core/protocol/rpc';
import type { HostState } from '../../core/protocol/sidebar';
import { type Choices, TOUR } from '../choices';
import { readNetwork, readTimeouts, saveSetting, settingsSaved, userSetting } from '../settings';
import { entriesOf, identity, isEntry, labelOf, type ModelEntry, planEntryOf } from './entries';
import { Keys } from './keys';
import { Relay } from './relay';

/** The configured models, and which of them each conversation uses. */
export class Models {
  readonly keys: Keys;
  readonly relay = new Relay();

  constructor(
    secrets: vscode.SecretStorage,
    private readonly choices: Choices,
    agent: Remote<AgentApi>,
  ) {
    const inSettings = (): ModelConfig[] => [userSetting('models'), userSetting('localServers')].flat().filter(isEntry);
    this.keys = new Keys(secrets, agent, inSettings);
  }

  configured(): ModelEntry[] {
    return entriesOf();
  }

  /** The one picked for this conversation, else the first. */
  current(sessionId: string): ModelEntry | undefined {
    const { model } = this.choices.of(sessionId);
    return this.configured().find(({ id }) => id === model) ?? this.configured()[0];
  }

  describe(sessionId: string): HostState['model'] {
    if (this.choices.of(sessionId).model === TOUR) return { label: 'Scripted tour', scripted: true };
    const entry = this.inUse(sessionId);
    return entry && { label: labelOf(entry), name: entry.config.model, scripted: false, effort: entry.config.effort };
  }

  async accessFor(sessionId: string): Promise<ModelAccess | 'tour' | null> {
    if (this.choices.of(sessionId).model === TOUR) return 'tour';
    const entry = this.inUse(sessionId);
    return entry ? this.accessTo(entry.config) : null;
  }

  /** The conversation's model, or in plan mode that model's `planModel`, with the effort that was picked. */
  private inUse(sessionId: string): ModelEntry | undefined {
    const { planning, effort } = this.choices.of(sessionId);
    const picked = this.current(sessionId);
    const entry = picked && planning ? planEntryOf(picked) : picked;
    return entry && effort ? { ...entry, config: { ...entry.config, effort } } : entry;
  }

  async accessTo(config: ModelConfig, newKey?: string): Promise<ModelAccess> {
    const apiKey = newKey || (await this.keys.get(config));
    return { config, apiKey, timeouts: readTimeouts(), network: await this.network() };
  }

  async network(): Promise<Network> {
    return { ...readNetwork(), relay: await this.relay.address() };
  }

  pick(sessionId: string, id: string): Promise<void> {
    return this.choices.set(sessionId, { model: id });
  }

  /** Switches a conversation to a model, adding it to the settings if it is new. */
  async use(sessionId: string, config: ModelConfig): Promise<void> {
    await settingsSaved();
    const id = identity(config);
    if (!this.configured().some((entry) => entry.id === id)) await saveSetting('models', [...listToChange(), config]);
    await this.pick(sessionId, id);
  }

  /** Puts `config` in an entry's place, or with none removes the entry. Conversations stay with their entries. */
  async replace(entry: ModelEntry, config?: ModelConfig): Promise<void> {
    await settingsSaved();
    const list = listToChange();
    if (JSON.stringify(list[entry.index]) !== JSON.stringify(entry.config))
      throw new Error('The list of models changed meanwhile, so it was left as it is. Try again.');
    const changed = list.toSpliced(entry.index, 1, ...(config ? [config] : []));
    const staying = entriesOf(list).filter(({ id }) => config || id !== entry.id);
    const newIds = new Map(entriesOf(changed).map(({ id }, place) => [staying[place]?.id, id]));
    await saveSetting('models', changed);
    await this.choices.renameModels(newIds);
  }
}

function listToChange(): unknown[] {
  const list = userSetting<unknown>('models');
  if (!Array.isArray(list)) throw new Error('The setting holdfast.models is not a list. Correct it first.');
  return list;
}
