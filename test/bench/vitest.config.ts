// The benchmark borrows the editor tests' harness, and so their runner. `npm test` never loads this file.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/bench/*.bench.ts'],
    exclude: process.env.PI ? [] : ['test/bench/peer.bench.ts'],
    globalSetup: ['test/editor/harness/globalSetup.ts'],
    reporters: ['verbose'],
    maxWorkers: 1,
    testTimeout: 300_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
  },
});
