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
  viewport.addEventListener('scroll', onScroll);
  return () => {
    observer.disconnect();
    viewport.removeEventListener('scroll', onScroll);
  };
}
