import { composerActions, type Saved, toSaved } from './composerSlice';
import type { Store } from './store';

/** The editor keeps this state while the view is hidden, and across a reload. */
export interface ViewState {
  getState(): Saved | undefined;
  setState(state: Saved): void;
}

const PAUSE_MS = 500;

/** Restores the unsent messages, and saves every change to them. */
export function keepUnsent(store: Store, view: ViewState): void {
  const earlier = view.getState();
  if (earlier) store.dispatch(composerActions.restored(earlier));
  let latest = store.getState().composer;
  let timer: number | undefined;
  const save = (): void => view.setState(toSaved(latest));
  store.subscribe(() => {
    const { composer } = store.getState();
    const { unsent, parked } = composer;
    if (unsent === latest.unsent && parked === latest.parked) return;
    const onlyTyped = unsent.images === latest.unsent.images && unsent.attachments === latest.unsent.attachments;
    const hasImages = [unsent, ...Object.values(parked)].some(({ images }) => images.length > 0);
    latest = composer;
    window.clearTimeout(timer);
    // Saving megabytes of images at every key would slow typing down.
    if (onlyTyped && hasImages) timer = window.setTimeout(save, PAUSE_MS);
    else save();
  });
  window.addEventListener('blur', save);
}
