import type * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import type { ModelConfig } from '../../core/models/types';
import type { Discovered, FoundServer } from '../../core/protocol/setUp';
import { userSetting } from '../settings';
import type { SetUp } from './setUp';

/** Calls tools well, and fits a laptop with 8 GB. */
const FIRST_MODEL = 'qwen3:4b';

/** Finds the models that are already there, for the empty sidebar to offer. */
export class Discovery {
  state: Discovered = { searching: false, servers: [] };
  private configs: ModelConfig[] = [];

  constructor(
    private readonly setUp: SetUp,
    private readonly log: vscode.LogOutputChannel,
    private readonly changed: () => void,
  ) {}

  async search(): Promise<void> {
    if (this.state.searching) return;
    this.update({ searching: true });
    const places = [...userSetting<Omit<ModelConfig, 'model'>[]>('localServers'), { provider: 'vscode' }];
    this.configs = places.map((place) => ({ ...place, model: '' }));
    const found = await Promise.all(this.configs.map((config, id) => this.look(config, id)));
    this.update({ searching: false, servers: found.flat() });
  }

  async use(sessionId: string, serverId: number, model: string): Promise<void> {
    const config = this.configs[serverId];
    if (config) await this.setUp.models.use(sessionId, { ...config, model });
  }

  async pull(sessionId: string, serverId: number): Promise<void> {
    const { models, agent } = this.setUp;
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

  private async look(config: ModelConfig, id: number): Promise<FoundServer[]> {
    const { models, agent } = this.setUp;
    try {
      const names = await agent('listModels', await models.accessTo(config));
      const label = (await agent('providers')).find(({ name }) => name === config.provider)?.label ?? config.provider;
      if (names.length > 0) return [{ id, label, models: names }];
      return config.provider === 'ollama' ? [{ id, label, models: [], pullable: FIRST_MODEL }] : [];
    } catch (error) {
      this.log.info(`No ${config.provider} found: ${describeError(error)}`);
      return [];
    }
  }
}
