// Builds the programs into dist/: the agent (language server and command), the extension and the sidebar.
import { createHash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build, context } from 'esbuild';
import { HEAVY, heavyApart, zodInUse } from './scripts/lib/heavyApart.mjs';
import { noticesFor } from './scripts/lib/notices.mjs';
import { toolParameters } from './scripts/lib/toolParameters.mjs';

const watching = process.argv.includes('--watch');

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

// The launcher runs these as plain scripts, which are given `require` and have no `import()`.
const launched = { ...node, supported: { 'dynamic-import': false } };

const programs = [
  {
    ...node,
    entryPoints: {
      extension: 'extension/activate.ts',
      main: 'extension/main.ts',
      library: 'core/index.ts',
    },
    plugins: [heavyApart, toolParameters],
  },
  {
    ...launched,
    entryPoints: { command: 'core/hosts/command/main.ts', server: 'core/hosts/editor/main.ts' },
    plugins: [heavyApart, toolParameters],
  },
  { ...launched, entryPoints: HEAVY, outdir: 'dist/lib', plugins: [zodInUse] },
  {
    ...common,
    entryPoints: { sidebar: 'gui/main.tsx' },
    format: 'esm',
    target: 'es2023',
    loader: { '.ttf': 'file' },
  },
];

const LAUNCHERS = { holdfast: 'command.cjs', agent: 'server.cjs' };

const launchersFor = (hash) =>
  Object.entries(LAUNCHERS).map(([name, program]) => ({
    ...node,
    entryPoints: { [name]: 'core/hosts/launcher.ts' },
    define: { PROGRAM: JSON.stringify(program), BUILD: JSON.stringify(hash) },
  }));

/**
 * esbuild leaves non-ASCII characters in regular expressions, and one is enough to double the source in memory.
 * V8 tells a cache of other source only by its length, so the launchers name their caches by a hash of it.
 */
async function finish(files) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const hash = createHash('sha256');
  for (const file of files) {
    const ascii = readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escaped);
    writeFileSync(file, ascii);
    hash.update(ascii);
  }
  await Promise.all(launchersFor(hash.digest('hex').slice(0, 12)).map((options) => build(options)));
}

const launchedFiles = [...Object.values(LAUNCHERS), ...Object.keys(HEAVY).map((name) => `lib/${name}.cjs`)].map(
  (name) => `dist/${name}`,
);

rmSync('dist', { recursive: true, force: true });
const results = await Promise.all(programs.map((options) => build({ ...options, metafile: true })));
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesFor(results.map(({ metafile }) => metafile)));
await finish(launchedFiles);
if (watching) {
  const relaunch = { name: 'relaunch', setup: ({ onEnd }) => onEnd(() => finish(launchedFiles)) };
  for (const options of programs)
    await (await context({ ...options, plugins: [...(options.plugins ?? []), relaunch] })).watch();
}
