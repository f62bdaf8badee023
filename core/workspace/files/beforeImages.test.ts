import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../../../test/support/sandbox';
import { beforeImageFile, loadBeforeImage, saveBeforeImages } from './beforeImages';
import { readContents } from './contents';

test('a before-image that cannot be saved leaves no stump, and still serves Undo', async ({ box }) => {
  box.write('a', 'old');
  const contents = await readContents(box.path('a'), 'utf-8');
  mkdirSync(beforeImageFile(box.home, contents.hash), { recursive: true });
  await expect(saveBeforeImages(box.home, [contents])).rejects.toThrow();
  expect(readdirSync(join(box.home, 'before'))).toEqual([contents.hash]);
  expect(String(await loadBeforeImage(box.home, contents.hash))).toBe('old');
});
