// Taking samples, and handing rows to scripts/bench.mjs.
import assert from 'node:assert/strict';
import type { TestContext } from 'vitest';

export interface Row {
  name: string;
  value: number;
  unit: string;
  /** The target: `value` may be at most this. */
  limit?: number;
  /** The figures that `value` comes from. */
  detail: string;
}

declare module 'vitest' {
  interface TaskMeta {
    rows?: Row[];
  }
}

export function report(task: TestContext['task'], ...rows: Row[]): void {
  for (const { name, value } of rows) assert.ok(Number.isFinite(value), `"${name}" came out as ${value}`);
  task.meta.rows = rows;
}

export function percentile(samples: number[], share: number): number {
  assert.ok(samples.length > 0, 'no sample was taken');
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1];
}

export const figure = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });

export function ratio(name: string, limit: number | undefined, ours: number, base: number, unit: string): Row {
  return { name, limit, value: ours / base, unit: '×', detail: `${figure(ours)} against ${figure(base)} ${unit}` };
}

type Sample = Record<string, number>;

/** Runs the sides in turn, so that a busy moment falls on all alike, and gives each side's medians. */
export async function inTurn(rounds: number, ...sides: (() => Sample | Promise<Sample>)[]): Promise<Sample[]> {
  const samples = sides.map((): Sample[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, side] of sides.entries()) samples[index].push(await side());
  }
  return samples.map(medians);
}

function medians(samples: Sample[]): Sample {
  const valuesOf = (key: string) => samples.map((sample) => sample[key]);
  return Object.fromEntries(Object.keys(samples[0]).map((key) => [key, percentile(valuesOf(key), 0.5)]));
}
