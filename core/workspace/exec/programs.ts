import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { contains } from '../files/paths';

/** Looks for a program on PATH. A relative entry, or one inside `roots`, would let a workspace supply it. */
export function findOnPath(name: string, roots: string[] = []): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !roots.some((root) => contains(root, folder)))
    .map((folder) => join(folder, name))
    .find((file) => existsSync(file));
}
