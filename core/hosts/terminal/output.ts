import { plural } from '../../base/text';
import type { CliEvent } from '../../service/events';
import { subjectOf } from '../../tools/toolbox';
import { printLine, printWords } from './terminal';

export type Output = (event: CliEvent) => void;

export const jsonOutput: Output = (event) => process.stdout.write(`${JSON.stringify(event)}\n`);

/** The model's words go to standard output, and all else to standard error. */
export const plainOutput: Output = (event) => {
  if (event.type === 'text') printWords(event.text);
  else if (event.type !== 'reasoning') printLine(statusLine(event));
};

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
