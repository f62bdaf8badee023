import { accessSync } from 'node:fs';
import { delimiter, extname, isAbsolute, join } from 'node:path';
import { contains } from '../files/paths';

/** Looks for a program on PATH. A relative entry, or one inside `roots`, would let a workspace supply it. */
export function findOnPath(name: string, roots: string[] = []): string | undefined {
  const endings = process.platform === 'win32' && !extname(name) ? ['.exe', '.com', '.cmd', '.bat'] : [''];
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !roots.some((root) => contains(root, folder)))
    .flatMap((folder) => endings.map((ending) => join(folder, name + ending)))
    .find(isThere);
}

/** `existsSync` is false for the aliases of the Microsoft Store's programs, such as pwsh and python. */
function isThere(file: string): boolean {
  try {
    accessSync(file);
    return true;
  } catch {
    return false;
  }
}

/** Windows would look for a bare name in the working folder first, where a repository can put its own. */
export function trustedProgram(program: string): string {
  if (process.platform !== 'win32' || /[\\/]/.test(program)) return program;
  return findOnPath(program) ?? windowsProgram(`${program}.exe`);
}

export function windowsProgram(name: string): string {
  return join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', name);
}
