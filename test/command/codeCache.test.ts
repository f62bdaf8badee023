// If the cache were refused or never made, the command would only start more slowly, and no other test would notice.
import { cpSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { call, DONE, inOrder } from '../support/replies';
import { holdfastBin, test } from '../support/sandbox';

const cachesIn = (box) => join(box.root, '.cache', 'holdfast');

function cacheOf(box) {
  const folder = join(
    cachesIn(box),
    readdirSync(cachesIn(box)).find((name) => name.includes(process.version)),
  );
  const program = join(folder, 'command.cjs');
  // A cache that is made again is a new file.
  return { program, names: readdirSync(folder), made: `${statSync(program).ino} ${statSync(program).mtimeMs}` };
}

test('the first run makes the cache, the next takes it, and one that needs more renews it', async ({ box }) => {
  await box.serve(inOrder([DONE, DONE, call('write_file', { path: 'a.py', content: 'x = 1\n' })]));
  await box.run();
  const first = cacheOf(box);
  await box.run();
  expect(cacheOf(box)).toEqual(first);
  await box.run();
  expect(cacheOf(box).names).toContain('zod.cjs');
  expect(cacheOf(box).made).not.toBe(first.made);
});

test('a damaged cache is replaced', async ({ box }) => {
  await box.serve(() => DONE);
  await box.run();
  writeFileSync(cacheOf(box).program, 'no cache');
  expect(await box.run()).toContain('All done.');
  expect(statSync(cacheOf(box).program).size).toBeGreaterThan(100_000);
});

test('where no cache can be stored, the command works and says nothing of it', async ({ box }) => {
  await box.serve(() => DONE);
  writeFileSync(join(box.root, '.cache'), 'a file');
  expect((await box.run()).trim()).toBe('All done.');
});

test('the old cache of another build is removed, and nothing else', async ({ box }) => {
  for (const name of ['abc123-v18.0.0-x64', 'notes']) {
    mkdirSync(join(cachesIn(box), name), { recursive: true });
    utimesSync(join(cachesIn(box), name), 0, 0);
  }
  await box.serve(() => DONE);
  await box.run();
  expect(readdirSync(cachesIn(box)).sort()).toEqual([expect.stringContaining(process.version), 'notes']);
});

test('a run whose files an update has replaced says so, and the next carries its conversation on', async ({ box }) => {
  const installed = join(box.root, 'installed');
  cpSync(dirname(holdfastBin()), installed, { recursive: true });
  box.bin = join(installed, 'holdfast.cjs');
  await box.serve(({ index }) => {
    rmSync(installed, { recursive: true, force: true });
    return index === 0 ? call('write_file', { path: 'a.txt', content: 'a\n' }) : DONE;
  });
  expect(await box.run({ exit: [0, 1] })).toContain('Holdfast was updated or removed while it ran.');
  expect(box.list()).toEqual([]);

  box.bin = undefined;
  await box.serve(inOrder([call('write_file', { path: 'a.txt', content: 'a\n' })]));
  await box.run({ last: true });
  box.expectFile('a.txt', 'a\n');
});
