// Finds the secret, ignored and protected places below a root.

import { type Dirent, lstatSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { ifInReach } from '../../base/errors';
import { IGNORE_FILE, ignoreRules } from '../files/ignoreRules';
import { gitConfiguration, isProtectedName } from '../files/protectedPaths';
import { stampOf } from '../files/versions';
import { isSecretFile, isSecretName, isSuspectName } from '../secrets/files';

const MAX_ENTRIES = 500_000;
/** They are huge, and hold other people's files rather than the user's secrets. */
const DEPENDENCIES = ['node_modules', '.venv', 'venv', '__pycache__'];

/** By folder, what it held at the last survey. One that has not changed since is not listed again. */
export type Listings = Map<string, { stamp?: string; all: Dirent[]; notable: Dirent[] }>;

export type Survey = Record<'secret' | 'ignored' | 'guarded', string[]>;

export async function survey(root: string, listings: Listings, signal: AbortSignal): Promise<Survey> {
  const isIgnored = ignoreRules(root);
  const found: Survey = { secret: [], ignored: [], guarded: [] };
  const folders = [{ folder: '', isRuled: false }];
  let entries = 0;
  for (const [count, { folder, isRuled }] of folders.entries()) {
    // The synchronous calls are several times as fast, and the pauses let Stop through.
    if (count % 500 === 499) await breathe(undefined, { signal });
    const { all, notable } = listingOf(`${root}/${folder}`, listings);
    const holds = (wanted: string): boolean => notable.some(({ name }) => name === wanted);
    const [isEnvironment, hasRules] = [folder !== '' && holds('pyvenv.cfg'), isRuled || holds(IGNORE_FILE)];
    for (const entry of hasRules ? all : notable) {
      const { name } = entry;
      const path = `${folder}${name}${entry.isDirectory() ? '/' : ''}`;
      const place = (): string => join(root, folder, name);
      if (hasRules && isIgnored(path)) found.ignored.push(place());
      else if (name === '.git' && entry.isDirectory()) found.guarded.push(...gitConfiguration(place()));
      else {
        if (isProtectedName(name, basename(folder))) found.guarded.push(place());
        if (!entry.isDirectory()) found.secret.push(...[place()].filter(isSecretFile));
        else if (!isEnvironment && !DEPENDENCIES.includes(name)) folders.push({ folder: path, isRuled: hasRules });
      }
    }
    entries += all.length;
    if (entries > MAX_ENTRIES) throw new Error(`${root} has more than 500,000 files to check for secrets`);
  }
  return found;
}

function listingOf(folder: string, listings: Listings): NonNullable<ReturnType<Listings['get']>> {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  const [stamp, known] = [stats && stampOf(stats), listings.get(folder)];
  if (stamp && known?.stamp === stamp) return known;
  // A folder that cannot be listed here cannot be listed in the sandbox either.
  const all = ifInReach(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  const isNotable = ({ name }: Dirent): boolean =>
    isSecretName(name) || isSuspectName(name) || isProtectedName(name) || name === 'pyvenv.cfg';
  const listing = { stamp, all, notable: all.filter((entry) => entry.isDirectory() || isNotable(entry)) };
  listings.set(folder, listing);
  return listing;
}
