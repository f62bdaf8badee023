// What the build, which writes the code cache, and the launcher, which reads it, must agree on.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';

/** A cache fits only the Node that made it. Any other finds none, and compiles the program as usual. */
export function cacheFileOf(program) {
  return `${program}.${process.version}-${process.platform}-${process.arch}.cache`;
}

/** Running the script gives a function that takes `require` and starts the program. */
export function compile(program, cachedData) {
  return new Script(readFileSync(program).toString(), { filename: program, cachedData });
}
