import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { beforeEach, expect, vi } from 'vitest';
import { Random } from '../../../test/simulation/random';
import { test } from '../../../test/support/sandbox';
import { hashOf } from './contents';
import { UTF8 } from './encoding';
import { writeGuarded } from './writer';

// No portable test can fill a disk or remount it, so these errors are raised at the rename.
const renameErrors = vi.hoisted(() => [] as string[]);
vi.mock('node:fs/promises', async (original) => {
  const real = await original<typeof import('node:fs/promises')>();
  const rename = async (from: string, to: string) => {
    const code = renameErrors.shift();
    if (code) throw Object.assign(new Error(code), { code });
    await real.rename(from, to);
  };
  return { ...real, rename };
});
beforeEach(() => void renameErrors.splice(0));

const write = (file: string, was: string | null, more = {}) =>
  writeGuarded({ id: 'w', file, expected: was && hashOf(was), content: { text: 'new', format: UTF8 }, ...more });

test.for(['ENOSPC', 'EROFS', 'EACCES'])(
  '%s leaves the old bytes, no temporary file and no new folder',
  async (code, { box }) => {
    box.write('a', 'old');
    renameErrors.push(code, code);
    const failed = { ok: false, error: expect.stringContaining(code) };
    expect(await write(box.path('a'), 'old')).toEqual(failed);
    expect(await write(box.path('x/y/a'), null, { newFolder: box.path('x') })).toEqual(failed);
    expect([box.list(), box.read('a')]).toEqual([['a'], 'old']);
  },
);

test('a file that another program holds for a moment is still written', async ({ box }) => {
  renameErrors.push('EPERM', 'EBUSY');
  expect(await write(box.path('a'), null)).toEqual({ ok: true, hash: hashOf('new') });
});

test('a file that changed, appeared or became a link after the plan is left alone', async ({ box }) => {
  box.write('a', 'theirs');
  fs.symlinkSync('a', box.path('link'));
  expect(await write(box.path('a'), 'old')).toMatchObject({ ok: false });
  expect(await write(box.path('a'), null)).toMatchObject({ ok: false });
  expect(await write(box.path('link'), 'theirs')).toMatchObject({ ok: false });
  expect(box.read('a')).toBe('theirs');
});

test('a read-only file is refused, even to root', async ({ box }) => {
  box.write('a', 'old', { mode: 0o444 });
  expect(await write(box.path('a'), 'old')).toEqual({ ok: false, error: expect.stringContaining('read-only') });
});

test('a name of the greatest length can be written', async ({ box }) => {
  expect(await write(box.path('n'.repeat(255)), null)).toMatchObject({ ok: true });
});

test('the owner stays', async ({ box, skip }) => {
  skip(process.getuid?.() !== 0, 'Only root can give a file to another user.');
  box.write('a', 'old');
  fs.chownSync(box.path('a'), 1234, 4321);
  await write(box.path('a'), 'old');
  expect(fs.statSync(box.path('a'))).toMatchObject({ uid: 1234, gid: 4321, size: 3 });
});

const WRITE_FOR_EVER = `
  import { hashOnDisk } from './contents';
  import { writeGuarded } from './writer';
  (async () => {
    const file = process.argv[2];
    for (let n = 0; ; n++) {
      const content = { text: 'ab'[n % 2].repeat(2_000_000 + (n % 2)), format: { encoding: 'utf-8', bom: false } };
      const result = await writeGuarded({ id: process.pid + '-' + n, file, expected: await hashOnDisk(file), content });
      if (!result.ok) throw new Error(result.error);
      if (n === 0) console.log('writing');
    }
  })();`;

test('after kill -9 at any moment the file holds the old bytes or the new', async ({ box }) => {
  const script = join(box.root, 'writer.cjs');
  buildSync({
    stdin: { contents: WRITE_FOR_EVER, resolveDir: import.meta.dirname },
    bundle: true,
    platform: 'node',
    outfile: script,
  });
  const wholes = [hashOf('a'.repeat(2_000_000)), hashOf('b'.repeat(2_000_001))];
  const random = new Random(1);
  for (let kills = 0; kills < 30; kills++) {
    const child = spawn(process.execPath, [script, box.path('target')]);
    await once(child.stdout, 'data');
    await sleep(random.below(60));
    child.kill('SIGKILL');
    expect((await once(child, 'exit'))[1]).toBe('SIGKILL');
    expect(wholes).toContain(hashOf(box.bytes('target')));
  }
});
