/** The keys that this process has sent to a provider. They are hidden wherever else they turn up. */
export const usedKeys = new Set<string>();

export function rememberKey(key: string | undefined): void {
  if (key) usedKeys.add(key);
}
