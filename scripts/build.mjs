// Builds the programs into dist/: the command, the editor's agent, the library, the extension and the sidebar.
import { createHash } from 'node:crypto';
import { rmSync, watch, writeFileSync } from 'node:fs';
import * as esbuild from 'esbuild';
import * as rolldown from 'rolldown';
import { atFirstCall, LIBRARIES } from './lib/atFirstCall.mjs';
import { noticesFor } from './lib/notices.mjs';
import { toolParameters } from './lib/toolParameters.mjs';

const watching = process.argv.includes('--watch');
const PRODUCTION = { 'process.env.NODE_ENV': '"production"' };

/** Each is built by itself. A short run of the command would notice each file that it shared with other programs. */
const BUILDS = [
  { command: 'core/hosts/command/main.ts' },
  { server: 'core/hosts/editor/main.ts', library: 'core/index.ts', main: 'extension/main.ts' },
  { extension: 'extension/activate.ts' },
  ...LIBRARIES,
];
const LAUNCHERS = { holdfast: 'command.cjs', agent: 'server.cjs' };

/** CommonJS starts a sixth faster than ES modules. What the source loads with `import()` gets a file of its own. */
async function forNode(input, define) {
  const { output } = await rolldown.build({
    input,
    plugins: [atFirstCall, toolParameters],
    platform: 'node',
    external: ['vscode'],
    resolve: { mainFields: ['module', 'main'] },
    transform: { target: 'node20', define: { ...PRODUCTION, ...define } },
    output: {
      dir: 'dist',
      format: 'cjs',
      entryFileNames: '[name].cjs',
      chunkFileNames: `${input.command ? 'command' : 'lib'}-[name]-[hash].cjs`,
      // The launcher runs them as plain scripts, which are given `require` and have no `import()`.
      dynamicImportInCjs: false,
      minify: !watching,
      sourcemap: watching,
      comments: { legal: false },
    },
  });
  const chunks = output.filter(({ type }) => type === 'chunk');
  for (const { fileName, code } of chunks) writeFileSync(`dist/${fileName}`, inAscii(code));
  return chunks;
}

/** One character outside ASCII is enough to double the source in memory. */
function inAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** esbuild gathers the style sheets too. */
function forSidebar() {
  return esbuild.build({
    entryPoints: { sidebar: 'gui/main.tsx' },
    bundle: true,
    outdir: 'dist',
    format: 'esm',
    target: 'es2023',
    loader: { '.ttf': 'file' },
    define: PRODUCTION,
    minify: !watching,
    sourcemap: watching,
    metafile: true,
  });
}

async function build() {
  rmSync('dist', { recursive: true, force: true });
  const [sidebar, ...built] = await Promise.all([forSidebar(), ...BUILDS.map((input) => forNode(input))]);
  const chunks = built.flat();
  const bundled = [...Object.keys(sidebar.metafile.inputs), ...chunks.flatMap(({ moduleIds }) => moduleIds)];
  writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesFor(bundled));

  // V8 tells a cache of other source only by its length, so the launchers name their caches by a hash of it.
  const hash = chunks.reduce((all, { code }) => all.update(code), createHash('sha256')).digest('hex');
  for (const [name, program] of Object.entries(LAUNCHERS)) {
    const define = { PROGRAM: JSON.stringify(program), BUILD: JSON.stringify(hash.slice(0, 12)) };
    await forNode({ [name]: 'core/hosts/launcher.ts' }, define);
  }
}

/** The editor's watch task waits for these two lines. */
async function buildAndReport() {
  console.log('[watch] build started');
  await build().catch(({ message }) => console.error(`[watch] build failed: ${message}`));
  console.log('[watch] build finished');
}

let latest = watching ? buildAndReport() : await build();
let pause;
for (const folder of watching ? ['core', 'extension', 'gui'] : []) {
  watch(folder, { recursive: true }, () => {
    clearTimeout(pause);
    pause = setTimeout(() => {
      latest = latest.then(buildAndReport);
    }, 100);
  });
}
