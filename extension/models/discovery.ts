import type * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import type { ModelConfig } from '../../core/models/types';
import type { AgentApi } from '../../core/protocol/agent';
import type { Remote } from '../../core/protocol/rpc';
import type { Discovered, FoundServer } from '../../core/protocol/setUp';
import { userSetting } from '../settings';
import { formOf, isEntry } from './entries';
import type { Models } from './models';

/** Calls tools well, and fits a laptop with 8 GB. */
const FIRST_MODEL = 'qwen3:4b';
const EXAMPLE = '{"provider": "ollama"}';

/** Finds the models that are already there, for the empty sidebar to offer. */
export class Discovery {
  state: Discovered = { searching: false, servers: [], mistakes: [] };
  private configs: (ModelConfig | undefined)[] = [];

  constructor(
    private readonly models: Models,
    private readonly agent: Remote<AgentApi>,
    private readonly log: vscode.LogOutputChannel,
    private readonly changed: () => void,
  ) {}

  async search(): Promise<void> {
    if (this.state.searching) return;
    this.update({ searching: true });
    try {
      const setting = userSetting<unknown>('localServers');
      const places: unknown[] = [...(Array.isArray(setting) ? setting : []), { provider: 'vscode' }];
      const mistakes = await Promise.all(places.map((place, index) => this.mistakeIn(place, index)));
      this.configs = places.map((place, id) => (isEntry(place) && !mistakes[id] ? { ...place, model: '' } : undefined));
      if (!Array.isArray(setting)) mistakes.push(`holdfast.localServers must be a list, such as [${EXAMPLE}].`);
      const found = await Promise.all(this.configs.map((config, id) => (config ? this.look(config, id) : [])));
      this.update({ servers: found.flat(), mistakes: mistakes.flatMap((mistake) => mistake ?? []) });
    } catch (error) {
      this.log.warn(`Cannot look for models: ${describeError(error)}`);
    } finally {
      this.update({ searching: false });
    }
  }

  server(serverId: number): ModelConfig | undefined {
    return this.configs[serverId];
  }

  async use(sessionId: string, serverId: number, model: string): Promise<void> {
    const config = this.configs[serverId];
    if (config) await this.models.use(sessionId, { ...config, model });
  }

  async pull(sessionId: string, serverId: number): Promise<void> {
    const { models, agent } = this;
    const config = this.configs[serverId];
    if (!config || (this.state.pull && !this.state.pull.failed)) return;
    this.update({ pull: { status: 'Starting the download' } });
    try {
      const finished = await agent('pullModel', await models.accessTo({ ...config, model: FIRST_MODEL }));
      this.update({ pull: undefined });
      if (finished) await this.use(sessionId, serverId, FIRST_MODEL);
    } catch (error) {
      this.update({ pull: { status: describeError(error), failed: true } });
    }
  }

  update(change: Partial<Discovered>): void {
    this.state = { ...this.state, ...change };
    this.changed();
  }

  private async mistakeIn(place: unknown, index: number): Promise<string | undefined> {
    const entry = `Entry ${index + 1} of holdfast.localServers`;
    if (!isEntry(place)) return `${entry} must be an object, such as ${EXAMPLE}.`;
    const found = await this.agent('endpointOf', place);
    return 'mistake' in found ? `${entry}: ${found.mistake}` : undefined;
  }

  private async look(config: ModelConfig, id: number): Promise<FoundServer[]> {
    const { models, agent } = this;
    const { provider } = formOf(config);
    const label = (await agent('providers')).find(({ name }) => name === provider)?.label ?? provider;
    const list = await agent('listModels', await models.accessTo(config));
    if ('problem' in list) {
      this.log.info(`No models from ${label}: ${list.message}`);
      return list.problem === 'key' ? [{ id, label, models: [], wantsKey: true }] : [];
    }
    if (list.names.length > 0) return [{ id, label, models: list.names }];
    return provider === 'ollama' ? [{ id, label, models: [], pullable: FIRST_MODEL }] : [];
  }
}
