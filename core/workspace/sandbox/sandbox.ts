// Whether this machine has a sandbox, and what to put in front of a command to run it there.

import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describeError } from '../../base/errors';
import { outputOf } from '../exec/output';
import { findOnPath } from '../exec/programs';
import type { Wrapper } from '../exec/shell';
import { inheritedEnvironment } from '../exec/start';
import { contains } from '../files/paths';
import type { Confinement, Listings } from './confinement';

const ON_MAC = process.platform === 'darwin';
/** Git's settings in the environment can hold tokens, and git fails unless all of them go together. */
const SECRET_VARIABLE =
  /(?:^|_)(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS|AUTH_SOCK)(?:_|$)|^GIT_CONFIG_(?:COUNT$|VALUE_)/i;

const NOT_INSTALLED =
  'bubblewrap is not installed. Install the package of that name, for example with "sudo apt install bubblewrap".';
const NEEDS_NAMESPACES =
  'It needs user namespaces: set the sysctl user.max_user_namespaces above 0, on Ubuntu 24.04 load the AppArmor ' +
  'profile bwrap-userns-restrict, and in a container allow them in its security options.';
/** What everyday programs need. Services that open applications or reach the network are left out. */
const BASE_PROFILE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/ptmx") (subpath "/dev/fd"))`;
/** The sandbox has its own of each. /run holds the sockets of the desktop and of system services. */
const REPLACED = ['/tmp', '/run', '/dev', '/proc'];
/** NixOS keeps its programs there. */
const KEPT_IN_RUN = '/run/current-system';
const ISOLATION = [
  ...['--unshare-all', '--die-with-parent', '--cap-drop', 'ALL'],
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
];

/** One conversation's sandbox. */
export class Sandbox {
  readonly tempFolder = new TempFolder();
  readonly listings: Listings = new Map();
  /** The places that its latest command could not change. */
  readOnly: string[] = [];
  /** The program that has started one. A failure is not remembered, so mending it needs no restart. */
  private working: string | undefined;

  /** Why commands cannot be sandboxed here, with what to do about it. Undefined if they can. */
  async problem(roots: string[]): Promise<string | undefined> {
    if (process.platform === 'win32') return 'Windows has none. Open the folder in WSL to get one.';
    const program = findProgram(roots);
    if (!program) return NOT_INSTALLED;
    if (this.working === program) return undefined;
    try {
      await outputOf(program, [...(ON_MAC ? ['-p', BASE_PROFILE] : ISOLATION), '--', '/bin/sh', '-c', ':'], {});
      this.working = program;
      return undefined;
    } catch (error) {
      return `${program} could not start (${describeError(error)}).${ON_MAC ? '' : ` ${NEEDS_NAMESPACES}`}`;
    }
  }
}

export function sandboxWrapper(confinement: Confinement, cwd: string): Wrapper {
  const program = findProgram(confinement.roots);
  if (!program) throw new Error(NOT_INSTALLED);
  const temporary = ON_MAC ? confinement.scratch : '/tmp';
  const variables = Object.entries(inheritedEnvironment()).filter(([name]) => !SECRET_VARIABLE.test(name));
  return {
    program,
    args: ON_MAC ? seatbeltArgs(confinement) : bubblewrapArgs(confinement, cwd),
    // Go refuses to build without a cache that it can write.
    env: { ...Object.fromEntries(variables), TMPDIR: temporary, GOCACHE: join(temporary, 'go-build') },
  };
}

function findProgram(roots: string[]): string | undefined {
  return ON_MAC ? '/usr/bin/sandbox-exec' : findOnPath('bwrap', roots);
}

// The macOS sandbox, as arguments for sandbox-exec. A later rule overrides an earlier one.

function seatbeltArgs(confinement: Confinement): string[] {
  const { roots, writable, scratch, readOnly, hiddenFolders, hiddenFiles } = confinement;
  const rules = [
    ...[scratch, ...(writable ? roots : [])].map((place) => ({ rule: 'allow file-write*', place })),
    ...readOnly.map((place) => ({ rule: 'deny file-write*', place })),
    ...[...hiddenFolders, ...hiddenFiles].map((place) => ({ rule: 'deny file-read-data file-write*', place })),
  ];
  // Paths go in as parameters, so that no name can be read as part of the profile.
  const profile = [BASE_PROFILE, ...rules.map(({ rule }, index) => `(${rule} (subpath (param "P${index}")))`)];
  return ['-p', profile.join('\n'), ...rules.map(({ place }, index) => `-DP${index}=${place}`), '--'];
}

// The Linux sandbox, as arguments for bubblewrap. A later mount covers an earlier one.

function bubblewrapArgs(confinement: Confinement, cwd: string): string[] {
  const { roots, writable, scratch, readOnly, placeholders } = confinement;
  const isInRoots = (place: string): boolean => roots.some((root) => contains(root, place));
  const isInSight = (place: string): boolean => isInRoots(place) || !REPLACED.some((top) => contains(top, place));
  const hiddenFolders = confinement.hiddenFolders.filter(isInSight);
  const hiddenFiles = confinement.hiddenFiles.filter(isInSight);
  const bindRoots = roots.flatMap((root) => [writable ? '--bind' : '--ro-bind', root, root]);
  // Renaming a folder would carry a guarded path out from under its rule. A mount point cannot be renamed, even once
  // the root is mounted over it again, and that second mount lets files move in and out of the folder as usual.
  const pinned = new Set(
    [...readOnly, ...hiddenFolders, ...hiddenFiles].flatMap((place) => foldersAbove(place, roots)),
  );
  return [
    ...ISOLATION,
    // A setuid bubblewrap does not pass TMPDIR on.
    ...['--bind', scratch, '/tmp', '--setenv', 'TMPDIR', '/tmp'],
    ...['--tmpfs', '/run', '--ro-bind-try', KEPT_IN_RUN, KEPT_IN_RUN],
    ...bindRoots,
    ...[...pinned].flatMap((folder) => ['--ro-bind', folder, folder]),
    ...bindRoots,
    ...readOnly.flatMap((place) => ['--ro-bind', place, place]),
    // With an ignore file in it, `git clean` and `git stash -u` leave it alone.
    ...placeholders.flatMap(({ place, ignoreFile }) => [
      '--tmpfs',
      place,
      '--ro-bind',
      ignoreFile,
      join(place, '.gitignore'),
      '--remount-ro',
      place,
    ]),
    ...hiddenFolders.flatMap((folder) => ['--tmpfs', folder, '--remount-ro', folder]),
    ...hiddenFiles.flatMap((file) => ['--ro-bind', '/dev/null', file]),
    ...['--chdir', cwd, '--'],
  ];
}

function foldersAbove(place: string, roots: string[]): string[] {
  const folder = dirname(place);
  const isBelowRoot = roots.some((root) => root !== folder && contains(root, folder));
  return isBelowRoot ? [...foldersAbove(folder, roots), folder] : [];
}

/**
 * One conversation's temporary folder, in which a sandboxed command can leave a file for the next.
 * Long output of any command is saved here too.
 */
export class TempFolder {
  private made: string | undefined;

  /** It is made on first use. */
  path(): string {
    if (this.made && existsSync(this.made)) return this.made;
    this.remove();
    this.made = realpathSync(mkdtempSync(join(tmpdir(), 'holdfast-sandbox-')));
    return this.made;
  }

  remove(): void {
    try {
      if (this.made) rmSync(this.made, { recursive: true, force: true });
    } catch (error) {
      console.error(`Could not remove ${this.made}: ${describeError(error)}`);
    }
    this.made = undefined;
  }
}
