// For the build: what few runs need goes into files of its own, and is loaded when it is first used.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { root } from './programs.mjs';

const LEZER = ['javascript', 'python', 'json', 'css', 'html', 'xml', 'go', 'rust', 'java', 'cpp'];

/** Libraries that few runs need. Each is a file of its own, so that start-up does not even parse it. */
export const HEAVY = {
  zod: 'zod in use',
  'iconv-lite': 'iconv-lite',
  diff: 'diff',
  unbash: 'unbash',
  'image-meta': 'image-meta',
  'cross-spawn': 'cross-spawn',
  babel: '@babel/parser',
  yaml: 'yaml',
  toml: 'smol-toml',
  jsonc: 'jsonc-parser',
  'http-proxy': 'http-proxy-agent',
  'https-proxy': 'https-proxy-agent',
  'aws-credentials': '@aws-sdk/credential-provider-node',
  'aws-events': '@smithy/eventstream-codec',
  ...Object.fromEntries(LEZER.map((name) => [`lezer-${name}`, `@lezer/${name}`])),
  mcp: './core/tools/mcp/sdk.ts',
  html: './core/tools/web/html.ts',
  ripgrep: './core/workspace/search/packaged.ts',
  chat: './core/hosts/terminal/chat.ts',
  acp: './core/hosts/acp/server.ts',
  catalogue: './core/models/limits/catalogue/data.ts',
};

/** How the source imports the project's own heavy files. */
const OWN = {
  './sdk': 'mcp',
  './data': 'catalogue',
  './html': 'html',
  './packaged': 'ripgrep',
  '../terminal/chat': 'chat',
  '../acp/server': 'acp',
};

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

/** A module whose functions load `file` when one of them is called. `default` is the file's own export. */
function atFirstCall(file, names) {
  const stubs = names.map((name, at) => {
    const target = `require('${file}')${name === 'default' ? '' : `.${name}`}`;
    return `const f${at} = (...args) => ${target}(...args); export { f${at} as ${name} };`;
  });
  return stubs.join('\n');
}

/** The source calls these without waiting, so it cannot import them late. */
const AT_FIRST_CALL = {
  'zod/mini': () => atFirstCall('./lib/zod.cjs', zodNames()),
  unbash: () => atFirstCall('./lib/unbash.cjs', ['parse']),
  'image-meta': () => atFirstCall('./lib/image-meta.cjs', ['imageMeta']),
  'cross-spawn': () => atFirstCall('./lib/cross-spawn.cjs', ['default']),
  ...Object.fromEntries(
    ['node:child_process', 'node:crypto', 'node:fs/promises', 'node:timers/promises'].map((name) => [
      name,
      () => atFirstCall(name, functionsOf(name)),
    ]),
  ),
};

export const heavyApart = {
  name: 'heavy libraries apart',
  setup({ onResolve, onLoad }) {
    const nameOf = (path) => OWN[path] ?? Object.keys(HEAVY).find((name) => HEAVY[name] === path);
    onResolve({ filter: /./, namespace: 'heavy' }, () => ({ external: true }));
    onResolve({ filter: /^[a-z]/ }, ({ path }) => (path in AT_FIRST_CALL ? { path, namespace: 'heavy' } : undefined));
    onResolve(
      { filter: /^[@a-z]|^\.\/(?:sdk|data|html|packaged)$|^\.\.\/(?:terminal\/chat|acp\/server)$/ },
      ({ path }) => nameOf(path) && { path: nameOf(path), namespace: 'heavy' },
    );
    onLoad({ filter: /./, namespace: 'heavy' }, ({ path }) => ({
      contents: AT_FIRST_CALL[path]?.() ?? `module.exports = require('./lib/${path}.cjs');`,
    }));
  },
};

export const zodInUse = {
  name: 'zod in use',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^zod in use$/ }, ({ path }) => ({ path, namespace: 'zod' }));
    onLoad({ filter: /./, namespace: 'zod' }, () => ({
      contents: `export { ${zodNames()} } from 'zod/mini';`,
      resolveDir: root,
    }));
  },
};
