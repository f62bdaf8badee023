import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from 'react';

const AT_END_PIXELS = 2;
const NEAR_END_PIXELS = 24;
const AROUND_CARD_PIXELS = 8;

interface Follower {
  resume(): void;
  stop(): void;
}

/**
 * Keeps a scrolling element at its end, or at the card that asks for approval, until the user scrolls away.
 * A new `restartKey` goes back there.
 */
export function useFollowEnd(
  viewport: RefObject<HTMLElement | null>,
  restartKey: string,
): { following: boolean; resume(): void } {
  const [following, setFollowing] = useState(true);
  const follower = useRef<Follower>(null);
  useLayoutEffect(() => {
    follower.current = viewport.current && followEnd(viewport.current, setFollowing);
    follower.current?.resume();
    return follower.current?.stop;
  }, [viewport, restartKey]);
  return { following, resume: useCallback(() => follower.current?.resume(), []) };
}

function followEnd(viewport: HTMLElement, report: (following: boolean) => void): Follower {
  let following = true;
  let lastTop = viewport.scrollTop;
  /** The asking card that the user has scrolled past, which must not pull them back. */
  let passed: Element | null = null;
  const askingCard = (): Element | null => viewport.querySelector('.card.asking');

  function setFollowing(value: boolean): void {
    following = value;
    report(value);
  }

  function onScroll({ target }: Event): void {
    if (target !== viewport) return;
    const { scrollTop, scrollHeight, clientHeight } = viewport;
    const unseen = scrollHeight - scrollTop - clientHeight;
    if (scrollTop > lastTop) passed = unseen < NEAR_END_PIXELS ? askingCard() : null;
    const leavesCard = scrollTop > lastTop && askingCard() !== passed;
    if (leavesCard || (scrollTop < lastTop && unseen > AT_END_PIXELS)) setFollowing(false);
    else if (unseen < NEAR_END_PIXELS) setFollowing(true);
    lastTop = scrollTop;
  }

  function pin(): void {
    if (!following) return;
    const card = askingCard();
    viewport.scrollTop = card && card !== passed ? lowestTopShowing(card, viewport) : viewport.scrollHeight;
    lastTop = viewport.scrollTop;
  }

  const resizing = new ResizeObserver(pin);
  for (const element of [viewport, ...viewport.children]) resizing.observe(element);
  // The virtual list sets its height after measuring its rows, too late for a resize to be seen in that frame.
  const restyling = new MutationObserver(pin);
  restyling.observe(viewport, { attributeFilter: ['style'], subtree: true });
  // Captured, to see the user's move before the list redraws for it.
  viewport.addEventListener('scroll', onScroll, true);
  return {
    resume() {
      passed = null;
      setFollowing(true);
      pin();
    },
    stop() {
      resizing.disconnect();
      restyling.disconnect();
      viewport.removeEventListener('scroll', onScroll, true);
    },
  };
}

/** Of a card that is higher than the viewport, the end shows, since the buttons are there. */
function lowestTopShowing(card: Element, viewport: HTMLElement): number {
  const [inner, outer] = [card.getBoundingClientRect(), viewport.getBoundingClientRect()];
  const offset = Math.max(inner.top - outer.top - AROUND_CARD_PIXELS, inner.bottom - outer.bottom + AROUND_CARD_PIXELS);
  return Math.round(viewport.scrollTop + offset);
}
