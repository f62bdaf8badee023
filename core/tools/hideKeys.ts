import { withoutKeys } from '../models/knownKeys';
import type { ToolResult } from '../session/types';

/** A file that was shown with a key hidden does not count as seen, since a rewrite of it would lose the key. */
export function withKeysHidden<Shown extends Pick<ToolResult, 'text' | 'saw'>>(shown: Shown): Shown {
  const text = withoutKeys(shown.text);
  return text === shown.text ? shown : { ...shown, text, saw: undefined };
}
