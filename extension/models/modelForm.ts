// Between the set-up page's form and an entry of the settings.
import { holdsToken } from '../../core/base/keyShapes';
import type { ModelConfig } from '../../core/models/types';
import type { ModelForm } from '../../core/protocol/setUp';

/** A shorter key is a stand-in such as "ollama", which may well be part of a name. */
const SHORTEST_REAL_KEY = 12;

export function formOf({ provider, baseUrl, model }: Partial<ModelConfig>, id?: string): ModelForm {
  const text = (value: unknown): string => String(value ?? '').trim();
  return {
    id,
    provider: text(provider).toLowerCase() || 'openai-compatible',
    baseUrl: text(baseUrl),
    model: text(model),
  };
}

/** Whatever else `edited` holds, such as headers and limits, stays. */
export function configOf({ provider, baseUrl, model }: ModelForm, edited?: ModelConfig): ModelConfig {
  const config: ModelConfig = { ...edited, provider, baseUrl: baseUrl.trim(), model: model.trim() };
  if (!config.baseUrl) delete config.baseUrl;
  return config;
}

/** Both fields go to settings.json in the clear. What the entry held before is the user's own affair. */
export function refuseMisplacedKey(config: ModelConfig, edited: ModelConfig | undefined, keys: string[]): void {
  const isKeyIn = (text: string): boolean =>
    holdsToken(text) || keys.some((key) => (key.length < SHORTEST_REAL_KEY ? text === key : text.includes(key)));
  const fields = [
    ['baseUrl', 'address'],
    ['model', "model's name"],
  ] as const;
  for (const [field, name] of fields) {
    const text = config[field];
    if (text && text !== edited?.[field] && isKeyIn(text))
      throw new Error(`The ${name} seems to hold an API key, so nothing was sent or saved. Put the key under API key.`);
  }
}
