// Finds the model, runs each suite on it and prints the reports.
import { appendFileSync, writeFileSync } from 'node:fs';
import { describeError } from '../../core/base/errors';
import { connect, keyFromEnvironment } from '../../core/models/connect';
import { attempt } from '../../scripts/lib/programs.mjs';
import { serveLocalModel } from './localModel';
import { HELP, type Options, parseOptions } from './options';
import { resumeSuite } from './resume/suite';
import type { Suite } from './suite';
import { QUANTISATION } from './weights';

const SUITES: ((options: Options) => Suite)[] = [resumeSuite];

/** Poor rates are a result. Only a run that could not measure ends with another code than 0. */
export async function main(args: string[]): Promise<number> {
  const { found, missing: badUsage } = await attempt(() => {
    const options = parseOptions(args);
    return { options, suites: SUITES.map((prepare) => prepare(options)) };
  });
  if (badUsage) {
    console.error(`${badUsage}\n\n${HELP}`);
    return 2;
  }
  try {
    if (found.options.help) console.log(HELP);
    else await evaluate(found.options, found.suites);
    return 0;
  } catch (error) {
    console.error(`Not measured: ${describeError(error)}`);
    return 1;
  }
}

async function evaluate({ run, local, record }: Options, suites: Suite[]): Promise<void> {
  if (record) writeFileSync(record, '');
  const server = local && (await serveLocalModel(local.size, local.server, local.threads));
  const stopped = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopped.abort(new Error('it was stopped')));
  try {
    const config = server ? { ...run.model, model: server.name, baseUrl: server.url } : run.model;
    const apiKey = server ? undefined : keyFromEnvironment(config, process.env);
    console.log(`${config.model}${server ? ` (${QUANTISATION})` : ''} on ${config.provider}\n`);
    for (const suite of suites) {
      const report = await suite({
        connect: () => connect({ config, apiKey, timeouts: run.timeouts }, stopped.signal),
        settings: run.settings,
        signal: stopped.signal,
        log(line, trial) {
          console.log(line);
          if (record) appendFileSync(record, `${JSON.stringify(trial)}\n`);
        },
      });
      console.log(`\n${report}`);
    }
  } finally {
    await server?.stop();
  }
}
