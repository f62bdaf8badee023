import type { KeyboardEvent } from 'react';

/** Safari ends a composition before the Enter that confirms it, and marks that key with this code alone. */
const IME_KEY_CODE = 229;

/** The key, unless it is modified by Shift or belongs to an input method. */
export function plainKey(event: KeyboardEvent): string | undefined {
  const composing = event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE;
  return composing || event.shiftKey ? undefined : event.key;
}

/** Takes Escape for closing something, so that it does not also stop the turn. */
export function onEscape(close: () => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (plainKey(event) !== 'Escape') return;
    event.preventDefault();
    close();
  };
}
