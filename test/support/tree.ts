import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/** Every file and link below a folder, outside `.git` folders, with its mode and its bytes. */
export function treeOf(folder: string, prefix = ''): Record<string, string> {
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== '.git');
  return Object.fromEntries(
    entries.flatMap((entry) => {
      const [file, name] = [join(folder, entry.name), prefix + entry.name];
      if (entry.isDirectory()) return Object.entries(treeOf(file, `${name}/`));
      if (entry.isSymbolicLink()) return [[name, `-> ${readlinkSync(file)}`]];
      return [[name, `${(lstatSync(file).mode & 0o777).toString(8)} ${readFileSync(file, 'latin1')}`]];
    }),
  );
}
