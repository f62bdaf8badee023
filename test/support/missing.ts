// Tests that need more than Node and git. `npm test` lists those that it skips, with the reason.
import { beforeEach, type TestContext } from 'vitest';
import { Sandbox } from '../../core/workspace/sandbox/sandbox';
import { findOnPath } from '../../scripts/lib/programs.mjs';
import { test } from './sandbox';

/** Ends a test that lacks a program it needs: with a skip, and under CI with a failure. */
export function skipForMissing(skip: TestContext['skip'], reason: string): never {
  if (process.env.CI) throw new Error(`Under CI this test may not be skipped. ${reason}`);
  return skip(reason);
}

let sandboxProblem: Promise<string | undefined> | undefined;

/** Each need is the name of a program, or `sandbox` for a working one. */
async function need(skip: TestContext['skip'], ...needs: string[]): Promise<void> {
  const missing = needs.find((name) => name !== 'sandbox' && !findOnPath(name));
  if (missing) skipForMissing(skip, `These need the program ${missing}.`);
  if (!needs.includes('sandbox')) return;
  sandboxProblem ??= new Sandbox().problem([]);
  const problem = await sandboxProblem;
  if (problem) skipForMissing(skip, `These need the sandbox. ${problem}`);
}

/** For all tests of the file or the `describe`. */
export const allNeed = (...needs: string[]): void => beforeEach(({ skip }) => need(skip, ...needs));

/** The sandbox's `test`, for one that has these needs. */
export const testWith = (...needs: string[]) =>
  test.extend({ needs: [({ skip }, use) => need(skip, ...needs).then(() => use(needs)), { auto: true }] });
