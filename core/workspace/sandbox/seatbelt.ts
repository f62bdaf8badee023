// The macOS sandbox. It has no loopback of its own and cannot show one file in place of another.

import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { coversHost } from '../../protocol/hostRules';
import { outputOf } from '../exec/output';
import { foldersAbove } from '../files/versions';
import type { Confinement } from './confinement';
import { cachesFor, emptyCache, environmentFor } from './environment';
import { placeholderIn } from './placeholder';
import { serveProxy } from './proxy';
import type { Jail, Programs, Surroundings } from './sandbox';

/** `kern.procargs2` is not among them, since it shows the variables of other processes. */
const SYSCTLS = [
  ...['hw.', 'machdep.', 'vm.loadavg', 'sysctl.', 'net.routetable.', 'security.mac.lockdown_mode_state'],
  ...'argmax boottime hostname max ngroups os proc.pgrp. proc.pid. secure_kernel tcsm_ usrstack version'
    .split(' ')
    .map((name) => `kern.${name}`),
];
/** Users and groups, the folder for temporary files, and checking certificates. None opens an application. */
const SERVICES = ['system.opendirectoryd.libinfo', 'system.opendirectoryd.membership', 'bsd.dirhelper', 'trustd.agent'];
const BASE_PROFILE = `(version 1)
(deny default)
(allow process-exec process-fork file-read* ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read ${SYSCTLS.map((name) => `(sysctl-name-prefix "${name}")`).join(' ')})
(allow mach-lookup ${SERVICES.map((name) => `(global-name "com.apple.${name}")`).join(' ')})
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/ptmx") (subpath "/dev/fd"))
; Apple's git and mktemp write in the user's temporary folder, whatever TMPDIR says.
(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/(xcrun_db|tmp\\.)"))`;

export const programs: Programs = [{ name: '/usr/bin/sandbox-exec' }];
export const probe = ['-p', BASE_PROFILE];

export function openJail(around: Surroundings): Jail {
  const listener = createServer();
  serveProxy(listener, around);
  const listening = once(listener.listen(0, '127.0.0.1'), 'listening');
  let othersPorts: number[] = [];
  return {
    async wrap(confinement) {
      await listening;
      const { port } = listener.address() as AddressInfo;
      // While a command of ours runs in the background, a new port may be its own.
      if (!around.hasJobs())
        othersPorts = listeningPorts(await outputOf('/usr/sbin/netstat', ['-an', '-p', 'tcp'], {}));
      const rules = await around.hosts.rules();
      const closedPorts = othersPorts.filter((each) => each !== port && !coversHost(rules, `localhost:${each}`));
      const caches = join(around.ownFolder.path(), 'caches');
      mkdirSync(caches, { recursive: true });
      const folders = cachesFor(confinement.roots).map((cache) => [cache.variable, emptyCache(cache, caches)]);
      return {
        program: programs[0].name,
        args: seatbeltArgs(confinement, caches, closedPorts),
        env: environmentFor(
          confinement,
          Object.fromEntries(folders),
          confinement.sandboxing === 'workspace' ? port : undefined,
        ),
      };
    },
    close: () => void listener.close(),
  };
}

export function listeningPorts(netstat: string): number[] {
  return [
    ...new Set(Array.from(netstat.matchAll(/^tcp\S* +\d+ +\d+ +\S+\.(\d+) .* LISTEN/gm), ([, port]) => Number(port))),
  ];
}

/** A later rule overrides an earlier one. Paths go in as parameters, so that no name is read as part of the profile. */
export function seatbeltArgs(confinement: Confinement, caches: string, closedPorts: number[]): string[] {
  const { sandboxing, roots, writable, scratch } = confinement;
  const hidden = confinement.hidden.map(({ place }) => place);
  const readOnly = [...confinement.readOnly, ...roots.map(placeholderIn)];
  const places: string[] = [];
  const each = (list: string[], rule: (path: string) => string): string[] =>
    [...new Set(list)].map((place) => rule(`(param "P${places.push(place) - 1}")`));
  const loopback = [
    // A socket for both IPv4 and IPv6 does not count as bound to localhost.
    '(allow network-bind network-inbound (local ip "*:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    ...closedPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
  ];
  const profile = [
    BASE_PROFILE,
    ...(sandboxing === 'workspace' ? loopback : []),
    '(allow system-socket (socket-domain AF_UNIX))',
    ...each([scratch], (path) => `(allow network-bind (local unix-socket (subpath ${path})))`),
    ...each([scratch], (path) => `(allow network-outbound (remote unix-socket (subpath ${path})))`),
    ...each([scratch, caches, ...writable], (path) => `(allow file-write* (subpath ${path}))`),
    ...each(readOnly, (path) => `(deny file-write* (subpath ${path}))`),
    ...each(hidden, (path) => `(deny file-read-data file-write* (subpath ${path}))`),
    // Renaming a folder would carry a guarded path out from under its rule.
    ...each([...readOnly, ...hidden].flatMap(foldersAbove), (path) => `(deny file-write-unlink (literal ${path}))`),
  ];
  return ['-p', profile.join('\n'), ...places.map((place, at) => `-DP${at}=${place}`), '--'];
}
