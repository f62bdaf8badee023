import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../../../test/support/sandbox';
import { BeforeImages } from './beforeImages';
import { readContents } from './contents';

test('a before-image that cannot be saved leaves no stump, and still serves Undo', async ({ box }) => {
  box.write('a', 'old');
  const contents = await readContents(box.path('a'), 'utf-8');
  const images = new BeforeImages(box.home);
  mkdirSync(images.fileOf(contents.hash), { recursive: true });
  await expect(images.save([contents])).rejects.toThrow();
  expect(readdirSync(join(box.home, 'before'))).toEqual([contents.hash]);
  expect(String(await images.load(contents.hash))).toBe('old');
});
