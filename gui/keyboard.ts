// What the keyboard needs of the whole page: key bindings, Escape, and a focus that is never lost.
import { pressShortcut, regainFocus, type Shortcut } from './store/shortcuts';
import type { Store } from './store/store';

/** Handled here, not as key bindings: the editor's `focusedView` does not hold while the focus is inside a webview. */
const CHORDS: Record<string, Shortcut> = { y: 'accept', n: 'reject', enter: 'continue' };

function chordOf(event: KeyboardEvent): Shortcut | undefined {
  if (!event.altKey || event.shiftKey) return undefined;
  // Option changes the character on macOS. Elsewhere a changed character means AltGr, which is typing.
  if (event.metaKey) return CHORDS[event.code.replace('Key', '').toLowerCase()];
  return event.ctrlKey ? CHORDS[event.key.toLowerCase()] : undefined;
}

export function listenForKeys({ dispatch }: Store): void {
  // Captured, so that neither the message box nor the editor takes the chord for something else.
  document.addEventListener(
    'keydown',
    (event) => {
      const name = chordOf(event);
      if (!name) return;
      event.preventDefault();
      event.stopPropagation();
      // A held key must not approve the next call too.
      if (!event.repeat) dispatch(pressShortcut(name));
    },
    true,
  );
  // Whatever closes on Escape prevents its default, and so comes first.
  document.addEventListener('keydown', ({ key, defaultPrevented, isComposing, repeat }) => {
    if (key === 'Escape' && !defaultPrevented && !isComposing && !repeat) dispatch(pressShortcut('escape'));
  });
}

/** When the focused control vanishes or is disabled, a text box takes over. Never from outside the sidebar. */
export function catchLostFocus(root: HTMLElement, { dispatch }: Store): void {
  let focused: Element | null = null;
  root.addEventListener('focusin', () => {
    focused = document.activeElement;
  });
  // A click on plain text drops the focus on purpose.
  root.addEventListener('pointerdown', ({ target }) => {
    if (!(target instanceof Node && focused?.contains(target))) focused = null;
  });
  const check = (): void => {
    if (!focused || (focused.isConnected && !focused.matches(':disabled')) || !document.hasFocus()) return;
    const nothingTookOver = document.activeElement === document.body || document.activeElement === focused;
    focused = null;
    if (nothingTookOver) dispatch(regainFocus());
  };
  new MutationObserver(check).observe(root, { childList: true, subtree: true, attributeFilter: ['disabled'] });
  // After a dialog of the editor, the focus may come back only once the control is gone.
  window.addEventListener('focus', check);
}
