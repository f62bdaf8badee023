// `npm run simulate -- [runs] [first seed]`: the long simulation. Bundled, it runs twice as fast as under vitest.
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';

const [runs = 100_000, firstSeed = 0] = process.argv.slice(2).map(Number);
const folder = mkdtempSync(join(tmpdir(), 'holdfast-'));
const outfile = join(folder, 'simulation.cjs');
const define = { 'process.env.NODE_ENV': '"production"' };
await build({ entryPoints: ['test/simulation/run.ts'], outfile, bundle: true, platform: 'node', define });
const { simulate } = createRequire(import.meta.url)(outfile);
rmSync(folder, { recursive: true });

const { tally, violations } = await simulate(runs, firstSeed);
console.table(tally);
console.log(`${runs - violations.length} passed, ${violations.length} failed`);
process.exitCode = violations.length > 0 ? 1 : 0;
