// What the keyboard needs of the whole page: key bindings, Escape, and a focus that is never lost.
import { TIME_TO_SEE_MS } from '../core/session/requests';
import { composerActions } from './store/composerSlice';
import { listActions } from './store/listSlice';
import { selectCanAct, selectIsWorking, selectRequest } from './store/selectors';
import { setUpActions } from './store/setUpSlice';
import type { Store, Thunk } from './store/store';
import { answer, focusComposer, stop } from './store/thunks';

/** Handled here, not as key bindings: the editor's `focusedView` does not hold while the focus is inside a webview. */
const CHORDS: Record<string, Shortcut> = { y: 'accept', n: 'reject', enter: 'continue' };

function chordOf(event: KeyboardEvent): Shortcut | undefined {
  if (!event.altKey || event.shiftKey) return undefined;
  // Option changes the character on macOS. Elsewhere a changed character means AltGr, which is typing.
  if (event.metaKey) return CHORDS[event.code.replace('Key', '').toLowerCase()];
  return event.ctrlKey ? CHORDS[event.key.toLowerCase()] : undefined;
}

export function listenForKeys({ dispatch, getState, subscribe }: Store): void {
  let shown: { id?: string; at: number } = { at: 0 };
  subscribe(() => {
    const id = selectRequest(getState())?.id;
    if (id !== shown.id) shown = { id, at: performance.now() };
  });
  // Captured, so that neither the message box nor the editor takes the chord for something else.
  document.addEventListener(
    'keydown',
    (event) => {
      const name = chordOf(event);
      if (!name) return;
      event.preventDefault();
      event.stopPropagation();
      // Like a button, a key answers only what has been there long enough to be seen.
      if (!event.repeat && performance.now() - shown.at >= TIME_TO_SEE_MS) dispatch(pressShortcut(name));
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

// What the sidebar's keys do. Each acts only when its button could be pressed, so a key never does more than a click.

export type Shortcut = 'escape' | 'accept' | 'reject' | 'continue';

export function pressShortcut(name: Shortcut): Thunk {
  return (dispatch, getState) => {
    const state = getState();
    // The list or a page covers the conversation, and nothing is decided unseen.
    if (state.list.open || state.setUp.page) return name === 'escape' && dispatch(focusComposer());
    if (name === 'escape') return selectIsWorking(state) && dispatch(stop());
    const request = selectRequest(state);
    const isOffered = request?.choices.some(({ id, disabled }) => id === name && !disabled);
    if (request && isOffered && selectCanAct(state)) dispatch(answer(request, name));
  };
}

function regainFocus(): Thunk {
  return (dispatch, getState) => {
    const { list, setUp } = getState();
    if (setUp.page) dispatch(setUpActions.focusRequested());
    else dispatch(list.open ? listActions.opened() : composerActions.focusRequested());
  };
}
