// What the keyboard needs of the whole page: key bindings, Escape, and a focus that is never lost.
import type { Shortcut } from '../core/protocol';

/** Does what the button would, so a key can never do more than a click. */
export function pressShortcut(name: Shortcut): void {
  const control = document.querySelector<HTMLElement>(`[data-shortcut="${name}"]:enabled`);
  if (name === 'focus') control?.focus();
  else control?.click();
}

/** Whatever closes on Escape prevents its default, and so comes first. */
export function stopOnEscape(): void {
  window.addEventListener('keydown', ({ key, defaultPrevented, isComposing, repeat }) => {
    if (key === 'Escape' && !defaultPrevented && !isComposing && !repeat) pressShortcut('stop');
  });
}

/** When the focused control vanishes or is disabled, the message box takes over. Never from outside the sidebar. */
export function catchLostFocus(root: HTMLElement): void {
  let focused: Element | null = null;
  root.addEventListener('focusin', () => {
    focused = document.activeElement;
  });
  // A click on plain text drops the focus on purpose.
  root.addEventListener('pointerdown', ({ target }) => {
    if (!(target instanceof Node && focused?.contains(target))) focused = null;
  });
  new MutationObserver(() => {
    if (!focused || (focused.isConnected && !focused.matches(':disabled'))) return;
    const nothingTookOver = document.activeElement === document.body || document.activeElement === focused;
    focused = null;
    if (nothingTookOver && document.hasFocus()) pressShortcut('focus');
  }).observe(root, { childList: true, subtree: true, attributeFilter: ['disabled'] });
}
