import * as vscode from 'vscode';
import type { Connection, ModelConfig } from '../core/models/types';
import type { HostState } from '../core/protocol';
import { readTimeouts, saveSetting, userSetting } from './settings';

/** The configured models and their keys. A key goes from SecretStorage to the agent process, and nowhere else. */
export class Models {
  touring = false;

  constructor(private readonly secrets: vscode.SecretStorage) {}

  describe(): HostState['model'] {
    if (this.touring) return { label: 'Scripted tour', scripted: true };
    const [config] = this.configured();
    return config && { label: String(config.model), scripted: false };
  }

  async connection(): Promise<Connection | 'tour' | null> {
    if (this.touring) return 'tour';
    const [config] = this.configured();
    return config ? { config, apiKey: await this.secrets.get(secretName(config)), timeouts: readTimeouts() } : null;
  }

  async setUp(): Promise<void> {
    const baseUrl = await vscode.window.showInputBox({
      prompt: 'The address of an OpenAI-compatible server',
      ignoreFocusOut: true,
    });
    const model =
      baseUrl && (await vscode.window.showInputBox({ prompt: 'The name of the model', ignoreFocusOut: true }));
    if (!model) return;
    this.touring = false;
    await saveSetting('models', [{ provider: 'openai-compatible', baseUrl, model }, ...this.configured()]);
    await this.askForKey();
  }

  async askForKey(): Promise<void> {
    const [config] = this.configured();
    if (!config) return this.setUp();
    const prompt = `The API key for ${config.baseUrl ?? config.provider}. Leave it empty if none is needed.`;
    const key = (await vscode.window.showInputBox({ prompt, password: true, ignoreFocusOut: true }))?.trim();
    if (key === '') await this.secrets.delete(secretName(config));
    else if (key) await this.secrets.store(secretName(config), key);
  }

  private configured(): ModelConfig[] {
    const models = userSetting<unknown>('models');
    return Array.isArray(models) ? models : [];
  }
}

/** A key belongs to one server, so that changing the address never sends it to another. */
function secretName({ provider, baseUrl }: ModelConfig): string {
  return `key ${provider} ${baseUrl ?? ''}`;
}
