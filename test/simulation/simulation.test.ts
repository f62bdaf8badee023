// SIMULATION_RUNS sets the number of sessions, and SIMULATION_SEED the first seed.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type Tally, World } from './world';

const RUNS = Number(process.env.SIMULATION_RUNS ?? 300);
const FIRST_SEED = Number(process.env.SIMULATION_SEED ?? 0);

test(`no invariant breaks in ${RUNS} random sessions`, { timeout: 60_000 + RUNS * 500 }, async () => {
  const tally: Tally = {};
  for (let seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'holdfast-simulation-')));
    await new World(seed, folder, tally).play().catch((cause) => {
      throw new Error(`Seed ${seed}, left in ${folder}: ${cause.message}`, { cause });
    });
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
  if (process.env.SIMULATION_RUNS) console.log(tally);
  // The runs prove little unless they reach these.
  const reached = ['continue', 'keep', 'discard', 'stop', 'crash', 'disk fault', 'incomplete', 'draft finished'];
  if (RUNS >= 100) expect(Object.keys(tally)).toEqual(expect.arrayContaining(reached));
});
