// `npm run bench -- [word] [--write]`: measures, prints a table and fails on a miss. See docs/performance.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, type } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { chart, isMissed, table } from '../test/bench/support/present.mjs';
import { attempt, root } from './lib/programs.mjs';

const FIGURES = /(?<=<!-- figures -->\n).*(?=<!-- \/figures -->)/s;

function fail(message) {
  console.error(message);
  process.exit(2);
}

async function measure(word = '') {
  // As in the build: libraries leave out their development checks.
  process.env.NODE_ENV = 'production';
  const { createVitest } = await import('vitest/node');
  const testNamePattern = new RegExp(word.replace(/\W/g, '\\$&'), 'i');
  const config = join(root, 'test/bench/vitest.config.ts');
  const vitest = await createVitest('test', { root, config, testNamePattern, watch: false, hideSkippedTests: true });
  try {
    const { testModules, unhandledErrors } = await vitest.start();
    const files = testModules.toSorted((a, b) => a.moduleId.localeCompare(b.moduleId));
    const all = files.flatMap((file) => [...file.children.allTests()]);
    const chosen = all.filter(({ name }) => testNamePattern.test(name));
    const unmeasured = [
      ...chosen.filter((test) => test.result().state !== 'passed').map(({ name }) => name),
      ...files.flatMap((file) => file.errors()).map(({ message }) => message),
      ...unhandledErrors.map(({ message }) => message),
    ];
    if (chosen.length === 0) unmeasured.push(`"${word}" is in none of:\n${all.map(({ name }) => name).join('\n')}`);
    return { rows: chosen.flatMap((test) => test.meta().rows ?? []), unmeasured };
  } finally {
    await vitest.close();
  }
}

function writeFigures(rows) {
  const file = join(root, 'docs/performance.md');
  const page = readFileSync(file, 'utf8');
  if (!FIGURES.test(page)) fail(`${file} has lost its <!-- figures --> markers.`);
  const machine = `${type()}, ${availableParallelism()} cores (${cpus()[0]?.model.trim()}), Node ${process.versions.node}`;
  const figures = `\nMeasured on ${machine}.\n\n${table(rows)}\n\n`;
  writeFileSync(
    file,
    page.replace(FIGURES, () => figures),
  );
  writeFileSync(join(root, 'docs/performance.svg'), chart(rows));
}

const { found: options, missing } = await attempt(() =>
  parseArgs({ options: { write: { type: 'boolean' } }, allowPositionals: true }),
);
if (missing || options.positionals.length > 1) fail('Usage: npm run bench -- [word] [--write]');
const [word] = options.positionals;
if (word && options.values.write) fail('--write replaces every figure, so it needs a full run. Leave out the word.');

const { rows, unmeasured } = await measure(word);
if (rows.length > 0) console.log(`${table(rows)}\n`);
for (const what of unmeasured) console.error(`NOT MEASURED  ${what}`);
if (options.values.write) {
  if (unmeasured.length > 0) console.error('Nothing was written, because figures are missing.');
  else writeFigures(rows);
}
process.exitCode = unmeasured.length > 0 || rows.some(isMissed) ? 1 : 0;
