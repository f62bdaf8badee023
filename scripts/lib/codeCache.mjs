// Writes V8's code cache for the command, with every function compiled. See launcher.mjs.
import { writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { cacheFileOf, compile } from './commandScript.mjs';

export function writeCodeCache(program) {
  setFlagsFromString('--no-lazy');
  const script = compile(program);
  // V8 takes a cache only under the flags that it was saved with.
  setFlagsFromString('--lazy');
  writeFileSync(cacheFileOf(program), script.createCachedData());
}
