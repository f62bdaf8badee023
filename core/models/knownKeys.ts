// The model keys that this process knows of, so that none reaches a command, the model or the journal.
import { HIDDEN } from '../base/keyShapes';
import { PROVIDERS } from './providers/list';
import { usedKeys } from './usedKeys';

/** Local servers take a word such as "ollama" for a key. Hiding that would garble ordinary text. */
const SHORTEST_REAL_KEY = 16;

const keyVariables = new Set([
  'HOLDFAST_API_KEY',
  ...Object.values(PROVIDERS).flatMap((provider) => provider.keyVariables ?? []),
]);

/** Whether an environment variable has the name of a provider's key, or holds one under another name. */
export function holdsModelKey(name: string, value = ''): boolean {
  return keyVariables.has(name) || withoutKeys(value) !== value;
}

export function withoutKeys(text: string, mask = HIDDEN): string {
  const keys = [...usedKeys, ...[...keyVariables].map((name) => process.env[name]?.trim() ?? '')];
  return keys.filter((key) => key.length >= SHORTEST_REAL_KEY).reduce((rest, key) => rest.replaceAll(key, mask), text);
}
