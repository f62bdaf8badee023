// The `holdfast` command: it reads the flags and the saved settings, and starts a host.

import { version } from '../../../package.json';
import { describeError } from '../../base/errors';
import { isTextEncoding, readSaved } from '../../index';
import { describeStorage } from '../../session/wording';
import { run, takeBack } from '../terminal/run';
import { printable } from '../terminal/terminal';
import { type Command, EXIT, optionsOf, parseCommand, UsageError } from './options';
import { holdfastHere, setUp } from './setUp';

async function perform(command: Command): Promise<number> {
  if ('flags' in command) {
    const options = optionsOf(command, await readSaved());
    if (!(await isTextEncoding(options.encoding))) {
      throw new UsageError(
        `--encoding takes a name such as utf-8, utf-16le, windows-1252 or gbk; not "${options.encoding}".`,
      );
    }
    if (command.name === 'run') return run(setUp(options));
    if (command.name === 'chat') await (await import('../terminal/chat')).chat(setUp(options));
    else await (await import('../acp/server')).serve(setUp(options));
    return EXIT.finished;
  }
  if (command.name === 'undo' || command.name === 'redo') return takeBack(command);
  if (command.name === 'sessions') await printSessions(command);
  else if (command.name === 'storage') console.log(describeStorage(await holdfastHere().api.undoStorage(command)));
  else process.stdout.write(command.name === 'help' ? (await import('./help')).help() : `${version}\n`);
  return EXIT.finished;
}

/** The current folder's sessions, newest first. */
async function printSessions({ search, json }: { search: string; json: boolean }): Promise<void> {
  const sessions = await holdfastHere().api.list({ search });
  for (const { id, title, modified: at = 0 } of sessions) {
    const modified = new Date(at).toISOString();
    console.log(
      json ? JSON.stringify({ id, title, modified }) : printable(`${id}  ${modified.slice(0, 16)}Z  ${title}`),
    );
  }
  if (sessions.length === 0) console.error(search ? 'No session matches.' : 'This folder has no sessions.');
}

async function main(): Promise<void> {
  try {
    process.exitCode = await perform(parseCommand(process.argv.slice(2)));
  } catch (error) {
    const misuse = error instanceof UsageError;
    console.error(printable(`holdfast: ${describeError(error)}${misuse ? '\nSee "holdfast --help".' : ''}`));
    process.exitCode = misuse ? EXIT.usage : EXIT.failed;
  }
}

// Once nothing is left to do, there is no need to take the heap apart before leaving.
process.once('beforeExit', () => process.exit());
void main();
