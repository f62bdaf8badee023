import { existsSync, readFileSync, statSync } from 'node:fs';

const TABLE = '/proc/net/unix';

/** A socket with a path can be reached without a network, and through a read-only mount. Docker's leads anywhere. */
export function listeningSockets(): string[] {
  if (!existsSync(TABLE)) return [];
  const paths = [...readFileSync(TABLE, 'utf8').matchAll(/^\S+(?: +\w+){6} (\/.*)$/gm)].map(([, path = '']) => path);
  return [...new Set(paths)].filter((path) => existsSync(path) && statSync(path).isSocket());
}
