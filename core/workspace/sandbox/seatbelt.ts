// The macOS sandbox, as arguments for sandbox-exec. A later rule overrides an earlier one.
import type { Confinement } from './confinement';

/** What everyday programs need. Services that open applications or reach the network are left out. */
export const BASE_PROFILE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/ptmx") (subpath "/dev/fd"))`;

export function seatbeltArgs(confinement: Confinement): string[] {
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
