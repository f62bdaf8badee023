import { homedir } from 'node:os';
import { join } from 'node:path';

/** What is in it gets run, so no command in a sandbox may write there. */
export function codeCacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'holdfast');
}
