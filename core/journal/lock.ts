// One process owns a session. Each claimant writes a file of its own and then looks for others,
// so two can both step back, but never both go ahead.

import { existsSync, readdirSync, rmSync, statSync, unlinkSync, utimes, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { errorCode } from '../base/errors';
import { linuxProcess } from '../workspace/exec/linuxProcess';
import { makePrivateFolder } from '../workspace/files/storeWhole';

const HEARTBEAT_MS = 15_000;

/** Takes the lock on a journal and gives the way to release it, or undefined if a live process holds it. */
export function tryLock(journal: string): (() => void) | undefined {
  const ownership = new Ownership(journal);
  return ownership.take() ? () => ownership.release() : undefined;
}

/** This process's hold on a journal. */
export class Ownership {
  private held: { lock: string; heartbeat: NodeJS.Timeout } | undefined;

  constructor(readonly file: string) {}

  /** False if a live process holds the lock. Taking it again puts back a lock file that was removed. */
  take(): boolean {
    const lock = claim(this.file);
    clearInterval(this.held?.heartbeat);
    this.held = undefined;
    if (!lock) return false;
    // A beat that fails means the folder is gone or read-only, which the journal reports.
    const beat = (): void => utimes(lock, new Date(), new Date(), () => undefined);
    this.held = { lock, heartbeat: setInterval(beat, HEARTBEAT_MS).unref() };
    return true;
  }

  release(): void {
    if (!this.held) return;
    clearInterval(this.held.heartbeat);
    const { lock } = this.held;
    this.held = undefined;
    try {
      unlinkSync(lock);
    } catch (error) {
      // The data folder may have been removed, or replaced by a file.
      if (existsSync(lock)) throw error;
    }
  }
}

/** Gives this process's lock file, or undefined if another is alive. */
function claim(journal: string): string | undefined {
  const folder = join(dirname(journal), 'locks');
  const prefix = `${basename(journal)}@`;
  const own = `${prefix}${thisMachine()}@${process.pid}@${startTime(process.pid)}`;
  makePrivateFolder(folder);
  writeFileSync(join(folder, own), '');
  const remove = (name: string): void => rmSync(join(folder, name), { force: true });

  const others = readdirSync(folder).filter((name) => name.startsWith(prefix) && name !== own);
  if (others.some((name) => isAlive(join(folder, name)))) {
    remove(own);
    return undefined;
  }
  others.forEach(remove);
  return join(folder, own);
}

function isAlive(lock: string): boolean {
  const [, machine, pid, started] = basename(lock).split('@');
  if (machine === thisMachine() && started) return startTime(Number(pid)) === started;
  if (machine === thisMachine() && !processExists(Number(pid))) return false;
  // Another machine's process cannot be asked, and a bare process id may have been given out again.
  return Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? 0) < 4 * HEARTBEAT_MS;
}

function processExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** When a running process started, where the system tells (Linux); otherwise empty. */
function startTime(pid: number): string {
  const found = process.platform === 'linux' ? linuxProcess(pid) : undefined;
  return found && !found.isZombie ? String(found.started) : '';
}

function thisMachine(): string {
  return hostname().replace(/[^\w.-]/g, '_');
}
