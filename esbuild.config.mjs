// Builds the programs into dist/: the agent (language server and command), the extension and the sidebar.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build, context } from 'esbuild';
import { writeCodeCache } from './scripts/lib/codeCache.mjs';
import { noticesFor } from './scripts/lib/notices.mjs';
import { toolParameters } from './scripts/lib/toolParameters.mjs';

const watching = process.argv.includes('--watch');

const LEZER = ['javascript', 'python', 'json', 'css', 'html', 'xml', 'go', 'rust', 'java', 'cpp'];

/** Libraries that few runs need. Each is a file of its own, so that start-up does not even parse it. */
const HEAVY = {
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

const later = (file, name) => `(...args) => require('${file}')${name ? `.${name}` : ''}(...args)`;

/** The source calls these without waiting, so it cannot import them late. They load at their first call. */
const AT_FIRST_CALL = {
  unbash: `export const parse = ${later('./lib/unbash.cjs', 'parse')};`,
  'image-meta': `export const imageMeta = ${later('./lib/image-meta.cjs', 'imageMeta')};`,
  'cross-spawn': `export default ${later('./lib/cross-spawn.cjs')};`,
  'node:child_process': `export const spawn = ${later('child_process', 'spawn')};
    export const spawnSync = ${later('child_process', 'spawnSync')};`,
};

const heavyApart = {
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
      contents: AT_FIRST_CALL[path] ?? `module.exports = require('./lib/${path}.cjs');`,
    }));
  },
};

const common = {
  bundle: true,
  outdir: 'dist',
  minify: !watching,
  sourcemap: watching,
  logLevel: watching ? 'info' : 'warning',
  define: { 'process.env.NODE_ENV': '"production"' },
};

// One CommonJS file starts a sixth faster than the same code as ES modules.
const node = {
  ...common,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  outExtension: { '.js': '.cjs' },
  external: ['vscode', '@vscode/ripgrep'],
};

const programs = [
  {
    ...node,
    entryPoints: {
      agent: 'core/hosts/editor/main.ts',
      extension: 'extension/activate.ts',
      main: 'extension/main.ts',
      library: 'core/index.ts',
    },
    plugins: [heavyApart, toolParameters],
  },
  { ...node, entryPoints: { holdfast: 'scripts/lib/launcher.mjs' } },
  {
    ...node,
    entryPoints: { command: 'core/hosts/command/main.ts' },
    plugins: [heavyApart, toolParameters],
    // The launcher runs it as a plain script, which is given `require` and has no `import()`.
    banner: { js: '(require) => {' },
    footer: { js: '}' },
    supported: { 'dynamic-import': false },
  },
  { ...node, entryPoints: HEAVY, outdir: 'dist/lib' },
  {
    ...common,
    entryPoints: { sidebar: 'gui/main.tsx' },
    format: 'esm',
    target: 'es2023',
    loader: { '.ttf': 'file' },
  },
];

/** esbuild leaves non-ASCII characters in regular expressions, and one is enough to double the source in memory. */
function makeAscii(file) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escaped));
}

rmSync('dist', { recursive: true, force: true });
if (watching) {
  for (const options of programs) await (await context(options)).watch();
} else {
  const results = await Promise.all(programs.map((options) => build({ ...options, metafile: true })));
  writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesFor(results.map(({ metafile }) => metafile)));
  makeAscii('dist/command.cjs');
  await writeCodeCache('dist/command.cjs').catch((error) => {
    // A build may have no loopback to rehearse on. The command works without the cache.
    if (error.syscall !== 'listen') throw error;
    console.warn(`The command will start more slowly, because its code cache could not be made: ${error.message}`);
  });
}
