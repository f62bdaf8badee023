// Finds the model, runs a suite on it and prints the report.
import { appendFileSync, writeFileSync } from 'node:fs';
import { describeError } from '../../core/base/errors';
import { connect, keyFromEnvironment } from '../../core/models/connect';
import { attempt } from '../../scripts/lib/programs.mjs';
import { serveLocalModel } from './localModel';
import { HELP, type Options, parseOptions } from './options';
import { resumeSuite } from './resume/suite';
import type { Suite } from './suite';
import { taskSuite } from './tasks/suite';

const SUITES: Record<Options['suite'], (options: Options) => Suite> = {
  resumes: resumeSuite,
  easy: taskSuite,
  tasks: taskSuite,
};

/** Poor rates are a result. Only a run that could not measure ends with another code than 0. */
export async function main(args: string[]): Promise<number> {
  const { found, missing: badUsage } = await attempt(() => {
    const options = parseOptions(args);
    return { options, suite: SUITES[options.suite](options) };
  });
  if (badUsage) {
    console.error(`${badUsage}\n\n${HELP}`);
    return 2;
  }
  try {
    if (found.options.help) console.log(HELP);
    else await evaluate(found.options, found.suite);
    return 0;
  } catch (error) {
    console.error(`Not measured: ${describeError(error)}`);
    return 1;
  }
}

async function evaluate({ run, flags, local, record }: Options, suite: Suite): Promise<void> {
  if (record) writeFileSync(record, '');
  const server = local && (await serveLocalModel(local.threads));
  const stopped = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopped.abort(new Error('it was stopped')));
  try {
    const config = server ? { ...run.models[0], baseUrl: server.url } : run.models[0];
    const apiKey = server ? undefined : keyFromEnvironment(config, process.env);
    console.log(`${config.model} on ${config.provider}\n`);
    const report = await suite({
      connect: () => connect({ config, apiKey, timeouts: run.timeouts }, stopped.signal),
      settings: run.settings,
      flags: server ? [...flags, `--base-url=${server.url}`] : flags,
      apiKey,
      signal: stopped.signal,
      log(line, trial) {
        console.log(line);
        if (record) appendFileSync(record, `${JSON.stringify(trial)}\n`);
      },
    });
    console.log(`\n${report}`);
  } finally {
    await server?.stop();
  }
}
