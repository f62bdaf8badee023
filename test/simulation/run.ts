import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Tally, World } from './world';

/** Plays one session for each seed. A session that breaks an invariant leaves its folder behind. */
export async function simulate(runs: number, firstSeed = 0, report = console.error) {
  const tally: Tally = {};
  const violations: string[] = [];
  for (let seed = firstSeed; seed < firstSeed + runs; seed++) {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'holdfast-simulation-')));
    try {
      await new World(seed, folder, tally).play();
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    } catch (error) {
      violations.push(`Seed ${seed}, left in ${folder}: ${error.message}`);
      report(violations.at(-1));
    }
    if ((seed + 1) % 5_000 === 0) report(`${seed + 1 - firstSeed} of ${runs}`);
  }
  return { tally, violations };
}
