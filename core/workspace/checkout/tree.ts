// What a snapshot holds, and how two of them differ. Snapshots share the folders that have not changed.

import { dirname, join } from 'node:path';
import { FOLDER } from '../../session/changes';
import { outermost } from '../files/paths';

const MAX_UNCOVERED = 400;

/** A file or a link. */
export interface Entry {
  name: string;
  mode: number;
  size: number;
  inode: number;
  /** How many names it has, if more than one. */
  links?: number;
  /** Changes with every write. Absent if git watches the file, or if it was too fresh for its times to tell. */
  stamp?: string;
  /** Git reports a change to it, so it need not be looked at. */
  watchedByGit?: true;
  /** Where the store has its bytes. Absent if they could not be kept. */
  content?: string;
  /** In place of the content: enough to know it again. */
  unread?: string;
}

export interface Folder {
  mode: number;
  stamp?: string;
  entries: Entry[];
  folders: string[];
  /** Its inside is left out, since a tool makes it again. `packages` are worth a word when they change. */
  rebuilt?: 'cache' | 'packages';
  /** Something in it could not be listed or named. */
  obscure?: true;
}

/** By absolute path. */
export type Tree = Map<string, Folder>;

export type Side = Pick<Entry, 'mode' | 'content' | 'unread'> & Partial<Pick<Entry, 'size' | 'inode'>>;

/** A side is absent where there was nothing. */
export interface Difference {
  file: string;
  before?: Side;
  after?: Side;
}

export function differences(before: Tree, after: Tree): Difference[] {
  const found = new Map<string, Difference>();
  const add = (file: string, which: 'before' | 'after', side: Side): unknown =>
    found.set(file, { file, ...found.get(file), [which]: side });
  for (const [which, tree, other] of [['before', before, after] as const, ['after', after, before] as const]) {
    for (const [path, folder] of tree) {
      if (folder === other.get(path) || folder.rebuilt === 'cache') continue;
      add(path, which, sideOf(folder));
      const shared = new Set(other.get(path)?.entries);
      for (const entry of folder.entries) if (!shared.has(entry)) add(join(path, entry.name), which, entry);
    }
  }
  const differs = ({ before: a, after: b }: Difference): boolean =>
    a?.mode !== b?.mode || a?.content !== b?.content || a?.unread !== b?.unread;
  return [...found.values()].filter(differs).sort((a, b) => (a.file < b.file ? -1 : 1));
}

function sideOf({ mode, rebuilt, stamp }: Folder): Side {
  return rebuilt ? { mode, unread: stamp ?? 'fresh' } : { mode, content: FOLDER };
}

export function sideAt(tree: Tree, file: string): Side | undefined {
  const folder = tree.get(file);
  return folder
    ? sideOf(folder)
    : tree.get(dirname(file))?.entries.find(({ name }) => join(dirname(file), name) === file);
}

/** Whether the tree would hold the file, if there were one. */
export function reaches(tree: Tree, file: string): boolean {
  const folder = tree.get(dirname(file));
  return folder ? !folder.rebuilt : dirname(file) !== file && reaches(tree, dirname(file));
}

/** The places that a command must not change, because that could not be taken back. Many give way to their folder. */
export function uncovered(tree: Tree, isLinked: (entry: Entry) => boolean): string[] {
  let places: string[] = [];
  const byInode = new Map<number, string[]>();
  for (const [path, folder] of tree) {
    if (folder.obscure) places.push(path);
    for (const entry of folder.entries) {
      if (!entry.content || isLinked(entry)) places.push(join(path, entry.name));
      // Git never writes to an object, and a local clone shares thousands with its origin.
      else if (entry.links && !isGitObject(join(path, entry.name)))
        byInode.set(entry.inode, [...(byInode.get(entry.inode) ?? []), join(path, entry.name)]);
    }
  }
  for (const files of byInode.values()) {
    const { links = 1 } = sideAt(tree, files[0] ?? '') as Entry;
    if (files.length < links) places.push(...files);
  }
  while (places.length > MAX_UNCOVERED) {
    const counts = new Map<string, number>();
    for (const place of places) counts.set(dirname(place), (counts.get(dirname(place)) ?? 0) + 1);
    const fullest = [...counts.values()].reduce((most, count) => Math.max(most, count));
    const givesWay = (place: string): boolean => (counts.get(dirname(place)) ?? 0) * 2 > fullest;
    places = [...new Set(places.map((place) => (givesWay(place) ? dirname(place) : place)))];
  }
  return outermost(places);
}

export function isGitObject(file: string): boolean {
  return /[\\/]\.git[\\/](?:.*[\\/])?objects[\\/](?:[0-9a-f]{2}[\\/][0-9a-f]+|pack[\\/]pack-[^\\/]+)$/.test(file);
}
