import type { TestContext } from 'vitest';

/** Ends a test that lacks a program it needs: a skip that `npm test` reports with its reason, and a failure under CI. */
export function skipForMissing(skip: TestContext['skip'], reason: string): never {
  if (process.env.CI) throw new Error(`Under CI this test may not be skipped. ${reason}`);
  return skip(reason);
}
