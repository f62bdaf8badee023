// Runs the command as the launcher does, and then saves what V8 compiled for it. codeCache.mjs starts this.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { cacheFileOf, compile } from './commandScript.mjs';

const program = process.env.REHEARSED_PROGRAM;
const script = compile(program);
process.on('exit', () => writeFileSync(cacheFileOf(program), script.createCachedData()));
script.runInThisContext()(createRequire(program));
