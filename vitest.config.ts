import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const support = (name: string) => fileURLToPath(new URL(`test/support/${name}.ts`, import.meta.url));

/** Each worker has one editor, in which its tests take turns. They run after the unit tests. */
const inEditor = (name: string, groupOrder: number, testTimeout: number, maxWorkers = 1) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    globalSetup: ['test/editor/harness/globalSetup.ts'],
    maxWorkers,
    isolate: false,
    // Journeys share a window. One that fails runs again in a new window, where no other has left anything.
    retry: 1,
    sequence: { groupOrder },
    testTimeout,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
  },
});

const windows = {
  test: {
    name: 'windows',
    include: ['test/windows/*.test.ts', 'test/command/{run,storage,encoding}.test.ts'],
    testTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          alias: { vscode: support('fakeVscode'), 'vscode-languageclient/node': support('fakeLanguageClient') },
          include: ['{core,gui,extension,test}/**/*.test.{ts,tsx}'],
          exclude: ['test/{editor,installs,pictures,windows,fixtures}/**'],
          // They mostly wait, for a process or a socket.
          maxWorkers: 2 * availableParallelism(),
          testTimeout: 60_000,
          expect: { poll: { timeout: 20_000 } },
        },
      },
      ...(process.env.WINDOWS_NODE ? [windows] : []),
      inEditor('editor', 1, 180_000, 2),
      inEditor('installs', 2, 600_000),
      ...(process.env.npm_lifecycle_event === 'pictures' ? [inEditor('pictures', 3, 180_000)] : []),
    ],
  },
});
