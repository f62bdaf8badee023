// While commands are watched, a mark in the data folder says so to every process. Whoever changes a file there
// meanwhile writes that into the mark's log, so that the change is not taken for the commands' work.

import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, logFailure } from '../../base/errors';
import { isContent } from '../../session/changes';
import type { BeforeImages } from '../files/beforeImages';
import { contains } from '../files/paths';
import { storeWhole } from '../files/storeWhole';
import { stateAt } from '../files/versions';

const BEAT_MS = 250;
/** A mark without a beat for this long has lost its process, and a write that was begun this long ago has too. */
const DEAD_AFTER_MS = 10_000;

export interface Mark {
  id: string;
  pid: number;
  roots: string[];
  /** The last sign of life. */
  beat: number;
}

/** `begun` has no outcome yet. A null hash says that the file is gone. */
export type Written = 'begun' | { hash: string | null; mode?: number };

type Line = { time: number } & ({ file: string; written: Written } | { overlap: true });

function markFile(home: string, id: string): string {
  return join(home, 'running', `${id}.json`);
}

export function allMarks(home: string): Mark[] {
  const names = existsSync(join(home, 'running')) ? readdirSync(join(home, 'running')) : [];
  return names.flatMap((name) =>
    name.endsWith('.json') ? (readMark(home, name.slice(0, -'.json'.length)) ?? []) : [],
  );
}

export function readMark(home: string, id: string): Mark | undefined {
  try {
    const file = markFile(home, id);
    return { ...JSON.parse(readFileSync(file, 'utf8')), id, beat: statSync(file).mtimeMs };
  } catch (error) {
    // Its command has just ended, or a power cut has left it empty.
    if (errorCode(error) !== 'ENOENT' && !(error instanceof SyntaxError)) throw error;
    return undefined;
  }
}

/** Gives the function that stops its beat. */
export function setMark(home: string, id: string, roots: string[]): () => void {
  const file = markFile(home, id);
  storeWhole(file, [JSON.stringify({ pid: process.pid, roots })]);
  const beat = (): unknown => existsSync(file) && utimesSync(file, new Date(), new Date());
  const timer = setInterval(
    () => Promise.resolve().then(beat).catch(logFailure('mark a command as running')),
    BEAT_MS,
  ).unref();
  return () => clearInterval(timer);
}

/** Says until when changes are surely the commands' own, for whoever records them later. */
export function setLastBeat(home: string, id: string, time: number): void {
  if (existsSync(markFile(home, id))) utimesSync(markFile(home, id), time / 1_000, time / 1_000);
}

export function removeMark(home: string, id: string): void {
  for (const file of [markFile(home, id), `${markFile(home, id)}.log`]) rmSync(file, { force: true });
}

/** The marks of other conversations whose commands run in the same folders now. */
export function rivalsOf(home: string, id: string, roots: string[]): Mark[] {
  const meets = (root: string): boolean => roots.some((own) => contains(own, root) || contains(root, own));
  return allMarks(home).filter((mark) => mark.id !== id && mark.roots.some(meets) && isAlive(mark));
}

function isAlive({ pid, beat }: Mark): boolean {
  try {
    return Date.now() - beat < DEAD_AFTER_MS && process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

export function tell(
  home: string,
  marks: Mark[],
  news: { file: string; written: Written }[] | [{ overlap: true }],
): void {
  const lines = news.map((each) => `${JSON.stringify({ time: Date.now(), ...each })}\n`).join('');
  for (const { id } of marks) appendFileSync(`${markFile(home, id)}.log`, lines, { mode: 0o600 });
}

/** What others have done since then: the latest word on each file, and whether another's command has run. */
export function readLog(
  home: string,
  id: string,
  since: number,
): { written: Map<string, Written>; overlapped: boolean } {
  const file = `${markFile(home, id)}.log`;
  const lines: Line[] = (existsSync(file) ? readFileSync(file, 'utf8') : '')
    .split('\n')
    .flatMap((line) => (/^\{"time".*\}$/.test(line) ? JSON.parse(line) : []));
  const written = new Map<string, Written>();
  for (const line of lines.filter((each) => 'file' in each)) {
    if (line.time >= since - (line.written === 'begun' ? DEAD_AFTER_MS : 0)) written.set(line.file, line.written);
    else written.delete(line.file);
  }
  return { written, overlapped: lines.some((line) => 'overlap' in line && line.time >= since) };
}

/** Tells the marks that watch these files that they are about to change, or with `images` that they have. Never rejects. */
export async function announce(home: string, files: string[], images?: BeforeImages): Promise<void> {
  async function writtenTo(file: string): Promise<Written> {
    if (!images) return 'begun';
    const { hash = null, mode } = (await stateAt(file)) ?? {};
    // A command may yet destroy what the file holds now.
    return { hash: isContent(hash) ? await images.saveFile(file) : hash, mode };
  }
  try {
    const marks = allMarks(home).filter(({ roots }) =>
      roots.some((root) => files.some((file) => contains(root, file))),
    );
    const news = [];
    for (const file of marks.length > 0 ? files : []) news.push({ file, written: await writtenTo(file) });
    tell(home, marks, news);
  } catch (error) {
    logFailure('announce a write')(error);
  }
}

export async function announcing<Result>(
  home: string,
  images: BeforeImages,
  files: string[],
  change: () => Result | Promise<Result>,
): Promise<Result> {
  await announce(home, files);
  try {
    return await change();
  } finally {
    await announce(home, files, images);
  }
}
