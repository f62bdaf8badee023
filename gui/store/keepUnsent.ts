import { composerActions, type Unsent } from './composerSlice';
import type { Store } from './store';

/** The editor keeps this state while the view is hidden, and across a reload. */
export interface ViewState {
  getState(): Unsent | undefined;
  setState(state: Unsent): void;
}

const PAUSE_MS = 500;

/** Restores the unsent message, and saves every change to it. */
export function keepUnsent(store: Store, view: ViewState): void {
  const earlier = view.getState();
  if (earlier) store.dispatch(composerActions.restored(earlier));
  let latest = store.getState().composer.unsent;
  let timer: number | undefined;
  const save = (): void => view.setState(latest);
  store.subscribe(() => {
    const { unsent } = store.getState().composer;
    if (unsent === latest) return;
    const onlyTyped = unsent.images === latest.images && unsent.attachments === latest.attachments;
    latest = unsent;
    window.clearTimeout(timer);
    // Saving megabytes of images at every key would slow typing down.
    if (onlyTyped && unsent.images.length > 0) timer = window.setTimeout(save, PAUSE_MS);
    else save();
  });
  window.addEventListener('blur', save);
}
