// `npm test`: lint, types, build, unit tests and editor tests. A failed step does not hide the ones after it.
import { attempt, installDependencies, npm, root } from './lib/programs.mjs';

/** Every check ends as `{ name, state, note? }`, where `state` is passed, failed or skipped. */
const outcomes = [];

async function runStep(name) {
  const { missing } = await attempt(() => npm('run', name));
  outcomes.push({ name: `npm run ${name}`, state: missing ? 'failed' : 'passed' });
}

function outcomesOfFile(file) {
  const tests = [...file.children.allTests()].map((test) => {
    const { state, note } = test.result();
    return { name: `${file.relativeModuleId} > ${test.fullName}`, state: state === 'pending' ? 'failed' : state, note };
  });
  const failedOutsideTests = file.state() === 'failed' && !tests.some(({ state }) => state === 'failed');
  return failedOutsideTests ? [...tests, { name: file.relativeModuleId, state: 'failed' }] : tests;
}

async function runProject(project) {
  // As the vitest command does; Vite would choose "development".
  process.env.NODE_ENV ??= 'test';
  const { createVitest } = await import('vitest/node');
  const vitest = await createVitest('test', { root, project, watch: false });
  try {
    const { testModules, unhandledErrors } = await vitest.start();
    outcomes.push(...testModules.flatMap(outcomesOfFile));
    outcomes.push(...unhandledErrors.map(({ message }) => ({ name: `${project}: ${message}`, state: 'failed' })));
  } catch (error) {
    console.error(error);
    outcomes.push({ name: `the ${project} tests could not run`, state: 'failed' });
  } finally {
    await vitest.close();
  }
}

function report() {
  const [passed, failed, skipped] = ['passed', 'failed', 'skipped'].map((wanted) =>
    outcomes.filter(({ state }) => state === wanted),
  );
  if (skipped.length > 0) {
    const rule = '!'.repeat(80);
    console.log(`\n${rule}\nSKIPPED, AND SO NOT CHECKED: ${skipped.length}`);
    for (const reason of new Set(skipped.map(({ note }) => note))) {
      console.log(`\n${reason ?? 'These are for another operating system.'}`);
      for (const { name } of skipped.filter(({ note }) => note === reason)) console.log(`  ${name}`);
    }
    console.log(rule);
  }
  for (const { name } of failed) console.log(`FAILED  ${name}`);
  console.log(`\n${passed.length} passed, ${failed.length} failed`);
  if (failed.length > 0) process.exitCode = 1;
}

installDependencies();
for (const step of ['lint', 'types', 'build']) await runStep(step);
for (const project of ['unit', 'editor']) await runProject(project);
report();
