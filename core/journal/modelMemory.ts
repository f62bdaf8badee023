// Keeps what was learnt about each model in the data folder. It is a cache: losing it costs one refused request.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../base/errors';
import { parseJson } from '../models/json';
import type { ModelMemory } from '../models/types';
import { shortHash } from '../workspace/files/contents';
import { storeWhole } from '../workspace/files/storeWhole';

export function modelMemory(home: string): ModelMemory {
  const folder = join(home, 'learnt');
  // A file for each model, so that processes do not undo each other's work. The hash hides a key in an address.
  const fileOf = (key: string): string => join(folder, `${shortHash(key)}.json`);
  return {
    recall: (key) => ifDiskAllows(() => parseJson(readFileSync(fileOf(key), 'utf8'))),
    remember(key, lessons) {
      ifDiskAllows(() => storeWhole(fileOf(key), [JSON.stringify(lessons)]));
    },
  };
}

/** The journal tells the user of a data folder that cannot be written. */
function ifDiskAllows<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!errorCode(error)) throw error;
    return undefined;
  }
}
