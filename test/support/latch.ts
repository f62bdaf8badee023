/** Holds something back until the test lets it go. */
export function latch(): { released: Promise<void>; release(): void } {
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  return { released, release };
}
