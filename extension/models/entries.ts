// The entries of `holdfast.models`, and how they are told apart and shown.

import { isObject } from '../../core/base/isObject';
import { maskTokens } from '../../core/base/keyShapes';
import type { ModelConfig } from '../../core/models/types';
import { userSetting } from '../settings';

export interface ModelEntry {
  /** What a conversation remembers its model by. */
  id: string;
  /** Its place in the setting. */
  index: number;
  config: ModelConfig;
}

/** A setting is whatever the user typed. The agent checks an entry's fields when it is used. */
export function isEntry(value: unknown): value is ModelConfig {
  return isObject(value);
}

export function entriesOf(setting: unknown = userSetting('models')): ModelEntry[] {
  const counts = new Map<string, number>();
  return (Array.isArray(setting) ? setting : []).flatMap((config, index) => {
    if (!isEntry(config)) return [];
    const name = identity(config);
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    // A model may be listed again, with other limits or headers.
    return [{ id: count === 1 ? name : `${name} ${count}`, index, config }];
  });
}

/** The limits and options of the one model say nothing about the other, so only its server is taken over. */
export function planEntryOf(entry: ModelEntry): ModelEntry {
  const { planModel: model, provider, baseUrl, headers } = entry.config;
  if (!model) return entry;
  const listed = entriesOf().find(({ config }) => config.model === model);
  return listed ?? { ...entry, config: { provider, baseUrl, headers, model } };
}

export function identity({ provider, baseUrl, model }: ModelConfig): string {
  return JSON.stringify([provider, baseUrl, model]);
}

/** The model's name, numbered where several entries have it. */
export function labelOf({ id, config }: ModelEntry): string {
  const namesakes = entriesOf().filter((other) => other.config.model === config.model);
  const number = namesakes.findIndex((other) => other.id === id) + 1;
  return maskTokens(String(config.model)) + (number > 1 ? ` (${number})` : '');
}

/** Without the query, which may hold a secret. */
export function placeOf({ provider, baseUrl }: Omit<ModelConfig, 'model'>): string {
  return maskTokens([provider, baseUrl && String(baseUrl).replace(/\?.*/s, '')].filter(Boolean).join(' · '));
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
