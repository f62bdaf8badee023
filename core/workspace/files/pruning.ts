import { stat, writeFile } from 'node:fs/promises';
import { ifMissing } from '../../base/errors';

const HOUR_MS = 3_600_000;

/** True once an hour, for all processes together. The `stamp` file holds the time of the last pruning. */
export async function isPruningDue(stamp: string): Promise<boolean> {
  const last = await stat(stamp).catch(ifMissing);
  if (last && Date.now() - last.mtimeMs < HOUR_MS) return false;
  await writeFile(stamp, new Date().toISOString());
  return true;
}
