// The entries of `holdfast.models`, and how they are told apart and shown.

import { holdsToken } from '../../core/base/keyShapes';
import { isObject } from '../../core/base/values';
import type { ModelConfig } from '../../core/models/types';
import type { ModelForm } from '../../core/protocol/setUp';
import { labelOf } from '../../core/protocol/setUp';
import { userSetting } from '../settings';

/** A shorter key is a stand-in such as "ollama", which may well be part of a name. */
const SHORTEST_REAL_KEY = 12;

export interface ModelEntry {
  /** What the set-up page knows it by. */
  id: string;
  /** Its place in the setting. */
  index: number;
  config: ModelConfig;
  label: string;
}

/** A setting is whatever the user typed. The agent checks an entry's fields when it is used. */
export function isEntry(value: unknown): value is ModelConfig {
  return isObject(value);
}

export function entriesOf(setting: unknown = userSetting('models')): ModelEntry[] {
  const counts = new Map<string, number>();
  const list: unknown[] = Array.isArray(setting) ? setting : [];
  return list.flatMap((config, index) => {
    if (!isEntry(config)) return [];
    const name = identity(config);
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    // A model may be listed again, with other limits or headers.
    return [
      { id: count === 1 ? name : `${name} ${count}`, index, config, label: labelOf(config, list.filter(isEntry)) },
    ];
  });
}

export function identity({ provider, baseUrl, model }: ModelConfig): string {
  return JSON.stringify([provider, baseUrl, model]);
}

/** The fields that only the settings can change. A header's value may be a secret, so only its name is given. */
export function extrasOf({ contextLength, maxOutputTokens, headers, prices, tools }: ModelConfig): string {
  const extras = [
    contextLength && `window ${contextLength}`,
    maxOutputTokens && `output limit ${maxOutputTokens}`,
    isObject(headers) && `headers ${Object.keys(headers).join(', ')}`,
    prices && 'prices',
    tools && `${tools} tools`,
  ];
  return extras.filter(Boolean).join(' · ');
}

// Between the set-up page's form and an entry of the settings.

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
