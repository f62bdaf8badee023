// Builds the three programs into dist/: the agent (language server and command), the extension and the sidebar.
import { rmSync } from 'node:fs';
import { build, context } from 'esbuild';

const watching = process.argv.includes('--watch');

const common = {
  bundle: true,
  outdir: 'dist',
  minify: !watching,
  sourcemap: watching,
  logLevel: watching ? 'info' : 'warning',
  define: { 'process.env.NODE_ENV': '"production"' },
};
const node = { ...common, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

const programs = [
  {
    ...node,
    entryPoints: { agent: 'core/server.ts', holdfast: 'core/cli.ts' },
    // Split, so that what is imported on first use is not even parsed before.
    format: 'esm',
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    outExtension: { '.js': '.mjs' },
    banner: { js: "import{createRequire as requireFrom}from'node:module';const require=requireFrom(import.meta.url);" },
  },
  {
    ...node,
    entryPoints: { extension: 'extension/activate.ts', main: 'extension/main.ts' },
    format: 'cjs',
    external: ['vscode'],
    outExtension: { '.js': '.cjs' },
  },
  {
    ...common,
    entryPoints: { sidebar: 'gui/main.tsx' },
    format: 'esm',
    target: 'es2023',
    loader: { '.ttf': 'file' },
  },
];

rmSync('dist', { recursive: true, force: true });
await Promise.all(programs.map(async (options) => (watching ? (await context(options)).watch() : build(options))));
