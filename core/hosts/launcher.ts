#!/usr/bin/env node
// Built twice: into holdfast.cjs, which starts the command, and into agent.cjs, which starts the editor's agent.
import { join } from 'node:path';
import { runCached } from '../base/codeCache';

/** The build fills these in. `BUILD` is a hash of all that it made. */
declare const PROGRAM: string;
declare const BUILD: string;

runCached(join(__dirname, PROGRAM), BUILD, require);
