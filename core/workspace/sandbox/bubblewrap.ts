// The Linux sandbox, as arguments for bubblewrap. A later mount covers an earlier one.
import { dirname } from 'node:path';
import { contains } from '../files/paths';
import type { Confinement } from './confinement';

/** The sandbox has its own of each. /run holds the sockets of the desktop and of system services. */
const REPLACED = ['/tmp', '/run', '/dev', '/proc'];
/** NixOS keeps its programs there. */
const KEPT_IN_RUN = '/run/current-system';

export const ISOLATION = [
  ...['--unshare-all', '--die-with-parent', '--cap-drop', 'ALL'],
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
];

export function bubblewrapArgs(confinement: Confinement, cwd: string): string[] {
  const { roots, writable, scratch, readOnly } = confinement;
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
