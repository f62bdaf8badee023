// One conversation's sandbox: what its commands share, and whether this machine has one at all.

import { describeError } from '../../base/errors';
import { outputOf } from '../exec/output';
import { findOnPath } from '../exec/programs';
import type { Wrapper } from '../exec/shell';
import type { Machine } from '../host';
import type { Hosts } from '../hosts';
import type { Confinement } from './confinement';
import type { Listings } from './survey';
import { TempFolder } from './tempFolder';

const NEEDS_NAMESPACES =
  'It needs user namespaces. On Ubuntu 24.04, run "sudo apt install apparmor-profiles && sudo cp ' +
  '/usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo apparmor_parser -r ' +
  '/etc/apparmor.d/bwrap-userns-restrict". Elsewhere set the sysctl user.max_user_namespaces above 0, and in a ' +
  'container allow them in its security options.';

/** What a system's sandbox needs of the conversation. */
export interface Surroundings {
  machine: Machine;
  hosts: Hosts;
  /** For what commands see but must not change, and for their caches. */
  ownFolder: TempFolder;
  /** Whether any of its commands runs in the background. */
  hasJobs(): boolean;
}

/** One system's way of confining commands. */
export interface Jail {
  wrap(confinement: Confinement, cwd: string): Promise<Wrapper>;
  close(): void;
}

export class Sandbox {
  /** Here a command can leave a file for the next. Long output of any command is saved here too. */
  readonly tempFolder = new TempFolder();
  readonly ownFolder = new TempFolder();
  readonly listings: Listings = new Map();
  /** The values in the secret files that it has come across. */
  readonly secrets = new Set<string>();
  /** The places that its latest command could not change. */
  readOnly: string[] = [];
  private jail: Jail | undefined;
  /** A failure is not remembered, so mending it needs no restart. */
  private works = false;

  /** Why commands cannot be sandboxed here, with what to do about it. Undefined if they can. */
  async problem(roots: string[]): Promise<string | undefined> {
    if (process.platform === 'win32') return 'Windows has none. Open the folder in WSL to get one.';
    const { programs, probe } = await system();
    const missing = programs.find(({ name }) => !name.startsWith('/') && !findOnPath(name, roots));
    if (missing)
      return `${missing.name} is not installed. Install it, for example with "sudo apt install ${missing.from}".`;
    const program = findOnPath(programs[0].name, roots) ?? programs[0].name;
    try {
      if (!this.works) await outputOf(program, [...probe, '--', '/bin/sh', '-c', ':'], {});
      this.works = true;
      return undefined;
    } catch (error) {
      return `${program} could not start (${describeError(error)}).${process.platform === 'linux' ? ` ${NEEDS_NAMESPACES}` : ''}`;
    }
  }

  async wrap(confinement: Confinement, cwd: string, around: Omit<Surroundings, 'ownFolder'>): Promise<Wrapper> {
    const { openJail } = await system();
    this.jail ??= openJail({ ...around, ownFolder: this.ownFolder });
    this.readOnly = [...confinement.readOnly, ...confinement.hidden.map(({ place }) => place)];
    return this.jail.wrap(confinement, cwd);
  }

  /** Ends its proxy and its loopback. The next command starts them again. */
  close(): void {
    this.jail?.close();
    this.jail = undefined;
  }

  remove(): void {
    this.close();
    this.tempFolder.remove();
    this.ownFolder.remove();
  }
}

/** `from` is the package that has it. */
export type Programs = [{ name: string; from?: string }, ...{ name: string; from: string }[]];

function system(): Promise<{ programs: Programs; probe: string[]; openJail(around: Surroundings): Jail }> {
  return process.platform === 'darwin' ? import('./seatbelt') : import('./bubblewrap');
}
