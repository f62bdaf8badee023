// Starting a built program from V8's code cache, which saves about half of a short run.
// A cache fits only the Node that made it, so each Node makes its own on first use.
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { codeCacheFolder } from './places';

const HEAD = '(function (module, exports, require, __filename, __dirname) {';
const TAIL = '\n})';
const REPLACED = 'Holdfast was updated or removed while it ran. Start it again to carry this conversation on.';
const KEPT_MS = 30 * 24 * 3600 * 1000;

/**
 * Runs `program`, and the files beside it as it asks for them. A cache holds only the functions that have
 * run, so it is made again after each run that needed something which no earlier one had, such as a parser.
 */
export function runCached(program: string, build: string, require: (id: string) => unknown): void {
  const folder = join(codeCacheFolder(), `${build}-${process.version}-${process.arch}`);
  const needed = new Set(
    readOwn(join(folder, `${basename(program)}.needs`))
      ?.toString()
      .split('\n'),
  );
  const scripts = new Map<string, Script>();
  const modules = new Map<string, { exports: unknown }>();
  let isOutdated = false;

  function load(file: string): unknown {
    const module = modules.get(file) ?? { exports: {} };
    if (modules.has(file)) return module.exports;
    if (!fs.existsSync(file)) throw new Error(REPLACED);
    modules.set(file, module);
    const cachedData = readOwn(join(folder, basename(file)));
    const script = new Script(readWrapped(file), { filename: file, cachedData });
    scripts.set(basename(file), script);
    isOutdated ||= !cachedData || script.cachedDataRejected === true;
    script.runInThisContext()(module, module.exports, requireCached, file, dirname(file));
    return module.exports;
  }

  function requireCached(id: string): unknown {
    isOutdated ||= !needed.has(id);
    needed.add(id);
    return id.startsWith('./') ? load(join(dirname(program), id)) : require(id);
  }

  process.once('exit', () => {
    if (!isOutdated) return;
    try {
      makeFolder(folder);
      for (const [name, script] of scripts) writeWhole(join(folder, name), script.createCachedData());
      writeWhole(join(folder, `${basename(program)}.needs`), [...needed].join('\n'));
    } catch (error) {
      // With a full or read-only home folder, the program only starts more slowly.
      if (!isFileError(error)) throw error;
    }
  });
  load(program);
}

/** Read in between its head and tail, since each copy of so much text shows in a short run. The build makes it ASCII. */
function readWrapped(file: string): string {
  const descriptor = fs.openSync(file, 'r');
  const { size } = fs.fstatSync(descriptor);
  const source = Buffer.allocUnsafe(HEAD.length + size + TAIL.length);
  const end = source.write(HEAD) + fs.readSync(descriptor, source, HEAD.length, size, 0);
  fs.closeSync(descriptor);
  return source.toString('latin1', 0, end + source.write(TAIL, end));
}

/** It is code, so under `sudo` another user's is not taken. */
function readOwn(file: string): Buffer | undefined {
  try {
    const { uid } = fs.statSync(file);
    return uid === (process.getuid?.() ?? uid) ? fs.readFileSync(file) : undefined;
  } catch (error) {
    if (isFileError(error)) return undefined;
    throw error;
  }
}

/** The caches of other builds go once they are old. One that is still in use is made again. */
function makeFolder(folder: string): void {
  if (!fs.mkdirSync(folder, { recursive: true, mode: 0o700 })) return;
  for (const name of fs.readdirSync(dirname(folder)).filter((name) => /^[\da-f]+-v\d/.test(name))) {
    const other = join(dirname(folder), name);
    if (Date.now() - fs.statSync(other).mtimeMs > KEPT_MS) fs.rmSync(other, { recursive: true, force: true });
  }
}

/** Another run may be reading it. */
function writeWhole(file: string, data: Buffer | string): void {
  fs.writeFileSync(`${file}.${process.pid}`, data, { flush: true });
  fs.renameSync(`${file}.${process.pid}`, file);
}

function isFileError(error: unknown): boolean {
  return error instanceof Error && 'syscall' in error;
}
