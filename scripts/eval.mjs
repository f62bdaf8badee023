// `npm run eval -- [options]`: measures Holdfast with a trained model. See docs/evaluation.md.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { root } from './lib/programs.mjs';

/** These find the checkout from their own place, so they are loaded from there. */
const scriptsStay = {
  name: 'scripts stay where they are',
  setup: ({ onResolve }) =>
    onResolve({ filter: /scripts\/lib\// }, ({ path, resolveDir }) => ({
      path: pathToFileURL(join(resolveDir, path)).href,
      external: true,
    })),
};

const outfile = join(root, `node_modules/.cache/holdfast-eval-${process.pid}.mjs`);
await build({
  entryPoints: [join(root, 'test/eval/main.ts')],
  outfile,
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
  plugins: [scriptsStay],
});
const { main } = await import(pathToFileURL(outfile).href).finally(() => rmSync(outfile));
process.exitCode = await main(process.argv.slice(2));
