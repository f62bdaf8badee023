// For the build: libraries that the source calls without waiting, and so cannot import late. In their place stand
// functions that load them when one is first called.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { root } from './programs.mjs';

/** Zod's functions that the source calls. All of Zod would be four times as large. */
function zodNames() {
  const sources = readdirSync(join(root, 'core'), { recursive: true }).filter((name) => /(?<!\.test)\.ts$/.test(name));
  const calls = sources.flatMap(
    (name) => readFileSync(join(root, 'core', name), 'utf8').match(/(?<=\bz\s*\.)[a-z]\w*(?=[(<])/g) ?? [],
  );
  return [...new Set(calls)].filter((name) => name !== 'infer');
}

function functionsOf(builtIn) {
  const all = createRequire(import.meta.url)(builtIn);
  return Object.keys(all).filter((name) => /^[a-z]/.test(name) && typeof all[name] === 'function');
}

const PACKAGES = {
  'zod/mini': zodNames,
  unbash: () => ['parse'],
  'image-meta': () => ['imageMeta'],
  'cross-spawn': () => ['default'],
};
const BUILT_IN = ['node:child_process', 'node:crypto', 'node:fs/promises', 'node:timers/promises'];
const [STAND_IN, IN_USE] = ['\0stand-in:', 'in-use:'];

const fileOf = (name) => name.split('/')[0];

/** Each is built into a file of its own, with only the functions that are in use. */
export const LIBRARIES = Object.keys(PACKAGES).map((name) => ({ [fileOf(name)]: IN_USE + name }));

function standInFor(name) {
  const [file, names] = name in PACKAGES ? [`./${fileOf(name)}.cjs`, PACKAGES[name]()] : [name, functionsOf(name)];
  const loaded = name in PACKAGES ? `require('${file}').inUse` : `require('${file}')`;
  return names.map(
    (each, at) => `const f${at} = (...args) => ${loaded}.${each}(...args); export { f${at} as ${each} };`,
  );
}

function partInUse(name) {
  const aliases = PACKAGES[name]().map((each, at) => [each, `f${at}`]);
  const joined = (word) => aliases.map((pair) => pair.join(word));
  return [`import { ${joined(' as ')} } from '${name}';`, `export const inUse = { ${joined(': ')} };`];
}

export const atFirstCall = {
  name: 'at first call',
  resolveId(id, importer = '') {
    if (id.startsWith(IN_USE)) return id;
    if (importer.startsWith(STAND_IN)) return { id, external: 'absolute' };
    const isOurs = /\.tsx?$/.test(importer);
    return isOurs && (id in PACKAGES || BUILT_IN.includes(id)) ? STAND_IN + id : null;
  },
  load(id) {
    if (id.startsWith(STAND_IN)) return standInFor(id.slice(STAND_IN.length)).join('\n');
    return id.startsWith(IN_USE) ? partInUse(id.slice(IN_USE.length)).join('\n') : null;
  },
};
