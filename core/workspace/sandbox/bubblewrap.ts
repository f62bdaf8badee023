// The Linux sandbox. Each command gets its own bubblewrap, inside the namespaces that its conversation shares.

import { mkdirSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { coversHost, parseHost } from '../../protocol/hostRules';
import { findOnPath } from '../exec/programs';
import { shortHash } from '../files/contents';
import { contains, outermost } from '../files/paths';
import type { Confinement } from './confinement';
import { cachesFor, emptyCache, environmentFor } from './environment';
import { Namespace } from './namespace';
import { ignoreAllIn, isPlaceholder } from './placeholder';
import { serveProxy } from './proxy';
import type { Jail, Programs, Surroundings } from './sandbox';

/** The sandbox has its own of each. /run holds the sockets of the desktop and of system services. */
const REPLACED = ['/tmp', '/run', '/dev', '/proc'];
/** NixOS keeps its programs there. */
const KEPT_IN_RUN = '/run/current-system';
const ISOLATION = [
  ...['--unshare-all', '--die-with-parent', '--cap-drop', 'ALL'],
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
];

export const programs: Programs = [
  { name: 'bwrap', from: 'bubblewrap' },
  { name: 'nsenter', from: 'util-linux' },
];
export const probe = ['--unshare-user', ...ISOLATION];

export function openJail(around: Surroundings): Jail {
  const { machine, hosts, ownFolder } = around;
  const find = (name: string): string => findOnPath(name, machine.roots) ?? name;
  let shared: { namespace: Namespace; overlaid: string[] } | undefined;

  /** Commands write to a private layer over the user's caches. Before bubblewrap 0.10, they start with empty ones. */
  async function start({ needed, scratch }: Confinement, places: string[]): Promise<NonNullable<typeof shared>> {
    const isApart = (place: string): boolean =>
      ![...needed, scratch].some((each) => contains(place, each) || contains(each, place));
    const overlaid = outermost(places.filter(isApart));
    const mounts = overlaid.flatMap((place) => {
      const [upper = '', work = ''] = ['upper', 'work'].map((name) =>
        join(ownFolder.path(), 'layers', shortHash(place), name),
      );
      for (const folder of [upper, work]) mkdirSync(folder, { recursive: true });
      return ['--overlay-src', place, '--overlay', upper, work, place];
    });
    return Namespace.start(find('bwrap'), mounts).then(
      (namespace) => ({ namespace, overlaid }),
      async () => ({ namespace: await Namespace.start(find('bwrap'), []), overlaid: [] }),
    );
  }

  async function connect(namespace: Namespace): Promise<number> {
    const ports = (await hosts.rules())
      .map(parseHost)
      .flatMap((rule) => (rule?.name === 'localhost' && Number(rule.port)) || []);
    for (const port of ports)
      await namespace.letThrough(port, async () => coversHost(await hosts.rules(), `localhost:${port}`));
    return ((await namespace.listen(0, (listener) => serveProxy(listener, around))).address() as AddressInfo).port;
  }

  return {
    async wrap(confinement, cwd) {
      const caches = cachesFor(confinement.roots);
      if (!shared?.namespace.isOpen)
        shared = await start(
          confinement,
          caches.flatMap(({ place }) => place ?? []),
        );
      const { namespace, overlaid } = shared;
      const emptyCaches = join(ownFolder.path(), 'caches');
      mkdirSync(emptyCaches, { recursive: true });
      const folders = caches.map((cache) => {
        const isOverlaid = overlaid.some((top) => cache.place && contains(top, cache.place));
        return [cache.variable, isOverlaid ? cache.place : emptyCache(cache, emptyCaches)];
      });
      const isOnline = confinement.sandboxing === 'workspace';
      const mounts = mountsFor(confinement, ownFolder.path(), [...overlaid, emptyCaches]);
      return {
        program: find('nsenter'),
        args: [
          ...['--preserve-credentials', '--user', '--net', '--mount', '--target', String(namespace.pid), '--'],
          ...[find('bwrap'), ...ISOLATION, ...(isOnline ? ['--share-net'] : []), ...mounts, '--chdir', cwd, '--'],
        ],
        env: environmentFor(confinement, Object.fromEntries(folders), isOnline ? await connect(namespace) : undefined),
        servers: namespace.servers(),
      };
    },
    close: () => shared?.namespace.close(),
  };
}

/** A later mount covers an earlier one. */
function mountsFor(confinement: Confinement, own: string, caches: string[]): string[] {
  const { needed, writable, scratch, readOnly, replaced } = confinement;
  const bind = (kind: string, places: string[]): string[] => places.flatMap((place) => [kind, place, place]);
  const mounted = [...needed, ...writable, ...caches];
  const hidden = confinement.hidden.filter(
    ({ place }) => mounted.some((top) => contains(top, place)) || !REPLACED.some((top) => contains(top, place)),
  );
  // Renaming a folder would carry a guarded path out from under its rule. A mount point cannot be renamed, even once
  // the root is mounted over it again, and that second mount lets files move in and out of the folder as usual.
  const pinned = new Set(
    [...readOnly, ...hidden.map(({ place }) => place)].flatMap((place) => foldersBetween(place, writable)),
  );
  return [
    ...['--bind', scratch, '/tmp', '--tmpfs', '/run', '--ro-bind-try', KEPT_IN_RUN, KEPT_IN_RUN],
    ...bind('--ro-bind', [...needed, own]),
    ...bind('--bind', [scratch, ...caches, ...writable]),
    ...bind('--ro-bind', [...pinned]),
    ...bind('--bind', writable),
    ...bind('--ro-bind', readOnly),
    // With an ignore file in it, `git clean` and `git stash -u` leave it alone.
    ...readOnly
      .filter((place) => isPlaceholder(place))
      .flatMap((place) => [
        '--tmpfs',
        place,
        '--ro-bind',
        ignoreAllIn(own),
        join(place, '.gitignore'),
        '--remount-ro',
        place,
      ]),
    ...replaced.flatMap(({ place, standIn }) => ['--ro-bind', standIn, place]),
    ...hidden.flatMap(({ place, isFolder, standIn }) =>
      isFolder && !standIn ? ['--tmpfs', place, '--remount-ro', place] : ['--ro-bind', standIn ?? '/dev/null', place],
    ),
  ];
}

function foldersBetween(place: string, tops: string[]): string[] {
  const folder = dirname(place);
  return tops.some((top) => top !== folder && contains(top, folder)) ? [...foldersBetween(folder, tops), folder] : [];
}
