// Suggestions in the composer.

/** One suggestion in the composer. `insert` replaces the word being typed, with its "@" or "/". */
export interface Completion {
  insert: string;
  label: string;
  detail?: string;
  /** A codicon's name. */
  icon: string;
}

/** What a word is matched by, in the agent and in the sidebar alike: no "@" or "/", no quotes, no capitals. */
export function bareName(word: string): string {
  return word.slice(1).replaceAll('"', '').toLowerCase();
}
