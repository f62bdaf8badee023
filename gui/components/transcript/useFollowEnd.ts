import { type RefCallback, useCallback } from 'react';

const NEAR_END_PIXELS = 24;

/** Keeps a scrolling element at its end until the user scrolls up. A new `restartKey` goes back to the end. */
export function useFollowEnd(restartKey: string): RefCallback<HTMLElement> {
  // React attaches a new callback afresh, which is all that the dependency is for.
  return useCallback((viewport) => (viewport ? followEnd(viewport) : undefined), [restartKey]);
}

function followEnd(viewport: HTMLElement): () => void {
  let following = true;
  let lastTop = viewport.scrollTop;
  const onScroll = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = viewport;
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS) following = true;
    else if (scrollTop < lastTop) following = false;
    lastTop = scrollTop;
  };
  const observer = new ResizeObserver(() => {
    if (!following) return;
    viewport.scrollTop = viewport.scrollHeight;
    lastTop = viewport.scrollTop;
  });
  for (const element of [viewport, ...viewport.children]) observer.observe(element);
  // Content that shrinks pulls the position up. If it grows again within the frame, that would look like the user.
  const shrinking = new MutationObserver(() => {
    lastTop = Math.min(lastTop, viewport.scrollHeight - viewport.clientHeight - 1);
  });
  shrinking.observe(viewport, { childList: true, subtree: true });
  viewport.addEventListener('scroll', onScroll);
  return () => {
    observer.disconnect();
    shrinking.disconnect();
    viewport.removeEventListener('scroll', onScroll);
  };
}
