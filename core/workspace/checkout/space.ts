// The room that snapshots and before-images take in the data folder, and how it is won back.

import { lstat, readdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing } from '../../base/errors';
import { newId } from '../../base/ids';
import { storeFolder } from './checkout';
import { allMarks, removeMark } from './marks';

const GB = 1024 ** 3;
const BUDGET = { snapshots: 5 * GB, images: 2 * GB };
const HOUR_MS = 3_600_000;
/** How long a conversation that died in a command may wait to be opened again. */
const MARK_KEPT_MS = 30 * 24 * HOUR_MS;

interface Item {
  path: string;
  bytes: number;
  used: number;
}

export async function spaceUsed(home: string): Promise<{ snapshots: number; images: number }> {
  return { snapshots: total(await itemsIn(home, 'snapshots')), images: total(await itemsIn(home, 'before')) };
}

/** The least recently used go first. Gives the bytes past the budget that stay, because an Undo needs them. */
export async function prune(home: string, budget = BUDGET): Promise<number> {
  for (const { id, beat } of allMarks(home)) if (Date.now() - beat > MARK_KEPT_MS) removeMark(home, id);
  // What is new may not be in a journal or under a mark yet.
  const isOld = ({ used }: Item): boolean => Date.now() - used > HOUR_MS;
  await shrink(await itemsIn(home, 'snapshots'), budget.snapshots, (item) => isOld(item) && !isInUse(home, item));
  const images = await itemsIn(home, 'before');
  if (total(images) <= budget.images) return 0;
  const needed = await hashesInJournals(home);
  return shrink(images, budget.images, (item) => isOld(item) && !needed.has(item.path.slice(-64)));
}

/** Everything goes but the snapshots that a running command depends on. */
export async function clear(home: string): Promise<void> {
  await shrink(await itemsIn(home, 'snapshots'), -1, (item) => !isInUse(home, item));
  await shrink(await itemsIn(home, 'before'), -1, () => true);
}

async function shrink(items: Item[], budget: number, mayGo: (item: Item) => boolean): Promise<number> {
  let excess = total(items) - budget;
  for (const item of items.sort((a, b) => a.used - b.used)) {
    if (excess <= 0 || !mayGo(item)) continue;
    // No process may find half of a store.
    const aside = `${item.path}.${newId()}`;
    await rename(item.path, aside).catch(ifMissing);
    await rm(aside, { recursive: true, force: true });
    excess -= item.bytes;
  }
  return Math.max(0, excess);
}

function isInUse(home: string, { path }: Item): boolean {
  return allMarks(home).some(({ roots }) => roots.some((root) => storeFolder(home, root) === path));
}

async function hashesInJournals(home: string): Promise<Set<string>> {
  const folder = join(home, 'workspaces');
  const hashes = new Set<string>();
  for (const name of (await readdir(folder, { recursive: true }).catch(ifMissing)) ?? []) {
    const text = name.endsWith('.jsonl') ? await readFile(join(folder, name), 'latin1').catch(ifMissing) : '';
    for (const [, hash = ''] of text?.matchAll(/"(?:before|after)":"([0-9a-f]{64})"/g) ?? []) hashes.add(hash);
  }
  return hashes;
}

async function itemsIn(home: string, name: string): Promise<Item[]> {
  const items: Item[] = [];
  for (const path of await pathsIn(join(home, name))) {
    items.push({ path, bytes: await sizeOf(path), used: (await lstat(path).catch(ifMissing))?.mtimeMs ?? 0 });
  }
  return items;
}

/** A file with several names takes its room only once, so each name counts for its share. */
async function sizeOf(path: string): Promise<number> {
  const stats = await lstat(path).catch(ifMissing);
  if (!stats?.isDirectory()) return stats ? stats.size / stats.nlink : 0;
  return (await Promise.all((await pathsIn(path)).map(sizeOf))).reduce((sum, bytes) => sum + bytes, 0);
}

async function pathsIn(folder: string): Promise<string[]> {
  return ((await readdir(folder).catch(ifMissing)) ?? []).map((name) => join(folder, name));
}

function total(items: Item[]): number {
  return Math.round(items.reduce((sum, { bytes }) => sum + bytes, 0));
}
