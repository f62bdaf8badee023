import { partialArgs } from '../salvage/recover';
import { scan } from '../salvage/scanner';
import { plural } from '../session/wording';
import type { CliEvent } from './events';
import { printable } from './terminal';

const SUBJECT_LENGTH = 200;

export type Output = (event: CliEvent) => void;

export const jsonOutput: Output = (event) => process.stdout.write(`${JSON.stringify(event)}\n`);

/** The model's words go to standard output, and all else to standard error. */
export function plainOutput(): Output {
  let midLine = false;
  return (event) => {
    if (event.type === 'reasoning') return;
    if (event.type === 'text') {
      process.stdout.write(process.stdout.isTTY ? printable(event.text) : event.text);
      midLine = !event.text.endsWith('\n');
      return;
    }
    if (midLine) process.stdout.write('\n');
    midLine = false;
    const line = statusLine(event);
    if (line) process.stderr.write(`${printable(line)}\n`);
  };
}

function statusLine(event: CliEvent): string | undefined {
  switch (event.type) {
    case 'call':
      return `${event.name} ${subjectOf(event.arguments)}: ${event.summary}`;
    case 'notice':
      return event.level === 'info' ? event.text : `${event.level}: ${event.text}`;
    case 'draft':
      return (
        `A draft of ${event.path} is waiting (${plural(event.characters, 'character')}). ${event.reason}\n` +
        'Settle it with "holdfast run --last --on-cutoff continue", or keep, or discard.'
      );
    default:
      return undefined;
  }
}

/** What a call is about, from the start of its arguments. */
export function subjectOf(args: string): string {
  const { path, command, pattern } = partialArgs(scan(args.slice(0, SUBJECT_LENGTH)));
  return String(command ?? pattern ?? path ?? '');
}
