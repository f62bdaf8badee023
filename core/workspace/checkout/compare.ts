// What became of a root's files between two snapshots.
import { constants, lstatSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PastLimit } from '../exec/output';
import { fieldsOf, git, type Repository } from './repository';
import { type Details, detailsOf, usualMode } from './snapshot';

const MAX_CHANGED_FILES = 10_000;
const MAX_CHANGED_MB = 200;
const GIT_MODES = { none: '000000', folder: '040000', executable: '100755', link: '120000' };

export interface Side {
  bytes: Buffer;
  mode: number;
}

/** A side is absent where there was no file. */
export interface Difference {
  file: string;
  before?: Side;
  after?: Side;
  added: number;
  removed: number;
  /** The topmost folder that came with the file. */
  newFolder?: string;
}

export interface Comparison {
  differences: Difference[];
  /** Files and folders that were seen to change, but are not in both snapshots. */
  notKept: string[];
}

/** A line of `git diff-tree`. */
interface Row {
  path: string;
  before: { mode: string; blob: string };
  after: { mode: string; blob: string };
}

export async function compare(repository: Repository, beforeId: string, afterId: string): Promise<Comparison> {
  const { root } = repository;
  const diff = (...flags: string[]) => git(repository, ['diff-tree', '-r', '-z', ...flags, beforeId, afterId]);
  const [before, after, raw] = await Promise.all([
    detailsOf(repository, beforeId),
    detailsOf(repository, afterId),
    diff('-t'),
  ]);
  const allRows = rowsOf(fieldsOf(raw));
  const fileRows = allRows.filter((row) => row.before.mode !== GIT_MODES.folder && row.after.mode !== GIT_MODES.folder);
  const { rows, notKept } = withoutLeftOut(root, fileRows, before, after);
  if (rows.length > MAX_CHANGED_FILES) throw new Error('it changed more than 10,000 files');
  if (rows.length === 0) return { differences: [], notKept };

  const [blobs, counts] = await Promise.all([readBlobs(repository, rows), diff('--numstat').then(lineCounts)]);
  const newFolders = new Set(
    allRows.flatMap((row) =>
      row.before.mode === GIT_MODES.none && row.after.mode === GIT_MODES.folder ? row.path : [],
    ),
  );
  const modes = { before: new Map(before.modes), after: new Map(after.modes) };
  const sideOf = (row: Row, side: 'before' | 'after'): Side | undefined => {
    const bytes = blobs.get(row[side].blob);
    return bytes && { bytes, mode: modes[side].get(row.path) ?? modeOf(row[side].mode) };
  };
  const differences = rows.map((row) => {
    const newFolder = foldersAbove(row.path).find((folder) => newFolders.has(folder));
    return {
      file: join(root, row.path),
      before: sideOf(row, 'before'),
      after: sideOf(row, 'after'),
      ...(counts.get(row.path) ?? { added: 0, removed: 0 }),
      newFolder: newFolder && join(root, newFolder),
    };
  });
  return { differences, notKept };
}

/** A file that one snapshot left out would look created or deleted, and Undo would then destroy it. */
function withoutLeftOut(root: string, rows: Row[], before: Details, after: Details) {
  const [was, is] = [new Map(before.leftOut), new Map(after.leftOut)];
  const leftOut = new Set([...was.keys(), ...is.keys()]);
  const isLeftOut = ({ path }: Row): boolean =>
    leftOut.has(path) || foldersAbove(path).some((folder) => leftOut.has(`${folder}/`));
  // So would one that was moved here from a place that was left out. It is known by being older than the snapshot.
  const someMayHaveMoved = [...was.keys()].some((path) => !is.has(path));
  const earlierBlobs = new Set(rows.map((row) => row.before.blob));
  const cameFromThere = ({ path, ...row }: Row): boolean => {
    if (!someMayHaveMoved || row.before.mode !== GIT_MODES.none || earlierBlobs.has(row.after.blob)) return false;
    const born = lstatSync(join(root, path), { throwIfNoEntry: false })?.birthtimeMs ?? 0;
    return born > 0 && born < before.time;
  };
  const moved = new Set(rows.filter((row) => !isLeftOut(row) && cameFromThere(row)));
  const touched = [...leftOut].filter((path) => was.get(path) !== is.get(path));
  return {
    rows: rows.filter((row) => !isLeftOut(row) && !moved.has(row)),
    notKept: [...touched, ...[...moved].map(({ path }) => path)].map((path) => resolve(root, path)),
  };
}

function rowsOf(fields: string[]): Row[] {
  const rows: Row[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [header = '', path = ''] = fields.slice(at, at + 2);
    const [beforeMode = '', afterMode = '', beforeBlob = '', afterBlob = ''] = header.slice(1).split(' ');
    rows.push({ path, before: { mode: beforeMode, blob: beforeBlob }, after: { mode: afterMode, blob: afterBlob } });
  }
  return rows;
}

/** A binary file has dashes for counts. */
function lineCounts(output: Buffer): Map<string, { added: number; removed: number }> {
  return new Map(
    fieldsOf(output).map((line) => {
      const [added, removed, ...path] = line.split('\t');
      return [path.join('\t'), { added: Number(added) || 0, removed: Number(removed) || 0 }];
    }),
  );
}

async function readBlobs(repository: Repository, rows: Row[]): Promise<Map<string, Buffer>> {
  const sides = rows.flatMap(({ before, after }) => [before, after]).filter(({ mode }) => mode !== GIT_MODES.none);
  const ids = [...new Set(sides.map(({ blob }) => blob))];
  const options = { input: `${ids.join('\n')}\n`, megabytes: MAX_CHANGED_MB };
  const output = await git(repository, ['cat-file', '--batch=%(objectsize)'], options).catch((error: unknown) => {
    throw error instanceof PastLimit ? new Error(`it changed more than ${MAX_CHANGED_MB} MB`) : error;
  });
  const blobs = new Map<string, Buffer>();
  let at = 0;
  for (const id of ids) {
    const start = output.indexOf('\n', at) + 1;
    const size = Number(output.toString('latin1', at, start));
    if (Number.isNaN(size)) throw new Error('its snapshot is damaged');
    blobs.set(id, output.subarray(start, start + size));
    at = start + size + 1;
  }
  return blobs;
}

function modeOf(gitMode: string): number {
  return gitMode === GIT_MODES.link ? constants.S_IFLNK : usualMode(gitMode === GIT_MODES.executable);
}

/** From the top down. */
function foldersAbove(path: string): string[] {
  const names = path.split('/').slice(0, -1);
  return names.map((_, depth) => names.slice(0, depth + 1).join('/'));
}
