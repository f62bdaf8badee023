// A sandbox can only protect what exists, and cannot keep a link from being replaced. This catches both afterwards.
import { existsSync, lstatSync, readdirSync, readlinkSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gitConfiguration, isProtectedName } from '../files/protectedPlaces';

/** The protected places at the top of the roots. For a link, where it leads. */
type Census = Map<string, string | undefined>;

/** Call it before a command. The function that it gives renames what has appeared since, and names it. */
export function watchForNewcomers(roots: string[]): () => string[] {
  const known = census(roots);
  return () => {
    const newcomers = [...census(roots)].filter(([place, link]) => !known.has(place) || known.get(place) !== link);
    const setAside: string[] = [];
    for (const [place] of newcomers) {
      // Once a new `.git` has been renamed, its parts are gone too.
      if (!isThere(place)) continue;
      renameAside(place);
      setAside.push(place);
    }
    for (const [place, link] of known) if (link !== undefined && !isThere(place)) symlinkSync(link, place);
    return setAside;
  };
}

function census(roots: string[]): Census {
  const places = roots
    .filter((root) => existsSync(root))
    .flatMap((root) => [
      ...readdirSync(root)
        .filter(isProtectedName)
        .map((name) => join(root, name)),
      ...(existsSync(join(root, '.git', 'HEAD')) ? gitConfiguration(join(root, '.git')).filter(isThere) : []),
    ]);
  return new Map(places.map((place) => [place, lstatSync(place).isSymbolicLink() ? readlinkSync(place) : undefined]));
}

/** Nothing is deleted, since it may be the user who has just made the file. */
function renameAside(place: string): void {
  let aside = `${place}.blocked`;
  for (let number = 2; isThere(aside); number++) aside = `${place}.blocked-${number}`;
  renameSync(place, aside);
}

function isThere(place: string): boolean {
  return lstatSync(place, { throwIfNoEntry: false }) !== undefined;
}
