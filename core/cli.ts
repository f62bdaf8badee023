#!/usr/bin/env node
// The `holdfast` command: a thin host over core, in one process.
import { EXIT, HELP, parseCommand, UsageError } from './cli/options';
import { run } from './cli/run';
import { describeError } from './errors';

async function main(): Promise<number> {
  try {
    const command = parseCommand(process.argv.slice(2));
    if (command.name === 'run') return await run(command);
    process.stdout.write(HELP);
    return EXIT.finished;
  } catch (error) {
    console.error(`holdfast: ${describeError(error)}`);
    if (!(error instanceof UsageError)) return EXIT.failed;
    console.error('See "holdfast --help".');
    return EXIT.usage;
  }
}

process.exitCode = await main();
