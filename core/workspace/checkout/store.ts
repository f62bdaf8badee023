// One checkout's snapshots on disk, with the bytes that they name. Nothing in it is ever changed, only added, so
// processes share it without a lock. It is removed as a whole, and the next snapshot then starts afresh.

import { existsSync, linkSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorCode } from '../../base/errors';
import { newId } from '../../base/ids';
import { FOLDER } from '../../session/changes';
import type { BeforeImages } from '../files/beforeImages';
import { makePrivateFolder, storeWhole } from '../files/storeWhole';
import { copyInto } from '../files/versions';
import { git, textIfAny } from './git';
import type { FrozenIndex } from './tracked';
import type { Entry, Folder, Side, Tree } from './tree';

const BLOB = 'blob ';
const LINKED = 'linked ';
/** A snapshot is stored as what differs from a whole one, until that is this many entries. */
const MAX_DIFFERING = 5_000;
const BYTES_AT_ONCE = 64 * 1024 * 1024;

export interface Snapshot {
  tree: Tree;
  /** When it was begun, in epoch milliseconds. */
  time: number;
  index?: FrozenIndex;
  /** How many files git did not watch when the index was frozen. */
  unwatched: number;
  /** Set once it is stored. */
  id?: string;
  base?: { id: string; tree: Tree };
}

type Manifest = Pick<Snapshot, 'time' | 'index' | 'unwatched'> & { base?: string; folders: [string, Folder | null][] };

export class Store {
  constructor(readonly folder: string) {}

  /** Makes it if need be, as an empty git repository. Gives what tells it from an earlier store in the same place. */
  open(): string {
    const token = join(this.folder, 'token');
    if (!existsSync(token)) {
      for (const name of ['objects', 'refs', 'info', 'files', 'manifests']) makePrivateFolder(join(this.folder, name));
      writeFileSync(join(this.folder, 'HEAD'), 'ref: refs/heads/none\n');
      storeWhole(token, [newId()]);
    }
    utimesSync(this.folder, new Date(), new Date());
    return readFileSync(token, 'utf8');
  }

  keepCopy(file: string): Promise<string> {
    return copyInto(join(this.folder, 'files'), file);
  }

  /** A second name for one of git's objects, which takes no room. Undefined if it is on another disk. */
  keepLink(object: string): string | undefined {
    return this.linkObject(object, object) ? `${LINKED}${basename(dirname(object))}/${basename(object)}` : undefined;
  }

  /** Puts the copy of an object where git finds it, so that blobs can be read once the repository is gone. */
  offerObject(object: string, hash: string): boolean {
    return this.linkObject(join(this.folder, 'files', hash), object);
  }

  private linkObject(source: string, object: string): boolean {
    const folder = join(this.folder, 'objects', basename(dirname(object)));
    makePrivateFolder(folder);
    try {
      linkSync(source, join(folder, basename(object)));
      return true;
    } catch (error) {
      if (!errorCode(error)) throw error;
      return errorCode(error) === 'EEXIST';
    }
  }

  /** Makes before-images of the sides, and gives the hash for each content. One whose bytes are lost has none. */
  async toImages(sides: Side[], images: BeforeImages): Promise<Map<string, string>> {
    const hashes = new Map([[FOLDER, FOLDER]]);
    const blobs = new Map<string, number>();
    for (const { content, size = 0 } of sides) {
      if (!content || hashes.has(content)) continue;
      if (content.startsWith(BLOB)) blobs.set(content.slice(BLOB.length), size);
      else if (content.startsWith(LINKED)) {
        const file = join(this.folder, 'objects', content.slice(LINKED.length));
        // A link does not survive an overwrite in place.
        if (statSync(file, { throwIfNoEntry: false })?.size === size) hashes.set(content, await images.saveFile(file));
      } else if (await images.adopt(join(this.folder, 'files', content), content)) hashes.set(content, content);
    }
    for (const ids of inBatches(blobs)) {
      for (const [id, bytes] of await this.readBlobs(ids)) hashes.set(BLOB + id, images.saveQuickly(bytes));
    }
    return hashes;
  }

  private async readBlobs(ids: string[]): Promise<Map<string, Buffer>> {
    const options = { env: { GIT_DIR: this.folder }, input: `${ids.join('\n')}\n` };
    const output = await git(['cat-file', '--buffer', '--batch=%(objectsize)'], options);
    const blobs = new Map<string, Buffer>();
    let at = 0;
    for (const id of ids) {
      const start = output.indexOf('\n', at) + 1;
      const size = Number(output.toString('latin1', at, start));
      if (!Number.isNaN(size)) blobs.set(id, output.subarray(start, start + size));
      at = Number.isNaN(size) ? start : start + size + 1;
    }
    return blobs;
  }

  save(snapshot: Snapshot): string {
    const { tree, base, time, index, unwatched } = snapshot;
    const id = newId();
    const paths = base ? [...new Set([...base.tree.keys(), ...tree.keys()])] : [];
    const differing = paths.filter((path) => tree.get(path) !== base?.tree.get(path));
    const size = differing.reduce((sum, path) => sum + 1 + (tree.get(path)?.entries.length ?? 0), 0);
    const manifest: Manifest =
      base && size <= MAX_DIFFERING
        ? { time, index, unwatched, base: base.id, folders: differing.map((path) => [path, tree.get(path) ?? null]) }
        : { time, index, unwatched, folders: [...tree] };
    storeWhole(join(this.folder, 'manifests', id), [JSON.stringify(manifest)]);
    storeWhole(join(this.folder, 'latest'), [id]);
    Object.assign(snapshot, { id, base: manifest.base ? base : { id, tree } });
    return id;
  }

  /** By default the latest. Undefined if it is not there, or a power cut has left it torn. */
  load(id = textIfAny(join(this.folder, 'latest'))): Snapshot | undefined {
    const text = id && textIfAny(join(this.folder, 'manifests', id));
    if (!id || !text?.endsWith('}')) return undefined;
    const { folders, base: baseId, ...rest }: Manifest = JSON.parse(text);
    const base = baseId ? this.load(baseId)?.base : undefined;
    if (baseId && !base) return undefined;
    const tree: Tree = new Map(base?.tree);
    for (const [path, folder] of folders) folder ? tree.set(path, folder) : tree.delete(path);
    return { ...rest, id, tree, base: base ?? { id, tree } };
  }
}

export function blobContent(id: string): string {
  return BLOB + id;
}

export function isLinked({ content }: Entry): boolean {
  return content?.startsWith(LINKED) ?? false;
}

function inBatches(sizes: Map<string, number>): string[][] {
  const batches: string[][] = [];
  let room = 0;
  for (const [id, size] of sizes) {
    if (size >= room) {
      batches.push([]);
      room = BYTES_AT_ONCE;
    }
    batches.at(-1)?.push(id);
    room -= size + 100;
  }
  return batches;
}
