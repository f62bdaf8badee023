// Phrases that the user and the model are both given, so that the two are told the same.

import { firstFew, plural, withoutHalfPair } from '../base/text';
import type { Ending, Receipt, Task, ToolCall, UserMessage, Wait } from './types';

const SUBJECT_LENGTH = 200;
const CAUSES = {
  output: 'The reply reached the output limit.',
  window: 'The context window filled up.',
  unknown: 'The server ended the reply in the middle of the call, most likely at an output limit.',
  drop: 'The connection dropped.',
  eof: 'The stream ended before the reply was finished.',
  error: 'The server reported an error in the middle of the reply.',
  idle: 'The server stalled and the reply timed out.',
  fault: 'Holdfast ran into an error of its own.',
  crash: 'Holdfast was closed or crashed in the middle of the reply.',
};

/** The cause of an ending, as a sentence. */
export function describeEnding(ending: Ending): string {
  switch (ending.kind) {
    case 'normal':
      return 'The reply ended normally.';
    case 'outOfRoom':
      return CAUSES[ending.cause];
    case 'interrupted':
      return ending.detail ? `${CAUSES[ending.cause].slice(0, -1)} (${ending.detail}).` : CAUSES[ending.cause];
    case 'stopped':
      return 'The user stopped the reply.';
    case 'refused':
      return `The reply was refused (${ending.reason}).`;
    case 'failed':
      return ending.message;
  }
}

/** A sentence for each mention or prompt file that could not go with a message. */
export function notAttached({ attachments = [] }: UserMessage): string[] {
  return attachments.flatMap(({ label, problem }) => (problem ? [`${label} was not attached: ${problem}`] : []));
}

export function describeProgress(tasks: Task[]): string {
  return `${tasks.filter(({ status }) => status === 'done').length} of ${tasks.length} done`;
}

export function describeWait(wait: Wait): string {
  switch (wait.kind) {
    case 'firstToken':
      return 'Waiting for the model';
    case 'stalled':
      return 'The model has gone quiet';
    case 'compacting':
      return 'Summarising the conversation to make room';
    case 'retry':
      return `${wait.reason} Trying again`;
  }
}

/** `line` counts from 0. */
export function describeDoubt(path: string, line: number): string {
  return `Check line ${line + 1} of ${path}: the reply was cut off, and nothing proves that the text is right there.`;
}

/** What a call is about, in a few words. */
export function subjectOf({ description }: Pick<ToolCall, 'description'>): string {
  const { command, subject, locations = [] } = description ?? {};
  return (command ?? (locations.length > 1 ? undefined : subject) ?? locations.join(', ')).slice(0, SUBJECT_LENGTH);
}

export function describeStorage({ snapshots, images }: { snapshots: number; images: number }): string {
  const size = (bytes: number): string => `${Math.round(bytes / 1024 ** 2).toLocaleString('en')} MB`;
  return `Snapshots take ${size(snapshots)}, and earlier versions of files take ${size(images)}.`;
}

/** What a receipt says besides its files and commands. Each of these is a reason to look closer. */
export function caveatsOf({ ranAfterLastEdit, openTasks, notUndoable }: Receipt): string[] {
  return [
    ranAfterLastEdit === false && 'Nothing was run after the last edit.',
    openTasks > 0 && `${plural(openTasks, 'task')} left open.`,
    notUndoable.length > 0 && `Undo does not cover ${firstFew(notUndoable, 3).join(', ')}.`,
  ].filter((caveat) => caveat !== false);
}

export function headlineOf({ fileCount, changedGit, incomplete, cost }: Receipt): string {
  const files = fileCount > 0 ? `Changed ${plural(fileCount, 'file')}` : 'No file was changed';
  const git = changedGit ? `${fileCount > 0 ? ' and' : ', only'} git's state` : '';
  return `${incomplete ? 'Not all changes are known' : files + git}${cost > 0 ? ` · ${describeCost(cost)}` : ''}`;
}

export function describeCost(dollars: number): string {
  return `$${dollars.toFixed(dollars < 0.1 ? 3 : 2)}`;
}

export function receiptText(receipt: Receipt): string {
  const files = receipt.files.map(({ path, added, removed }) => `${path} +${added} -${removed}`);
  const commands = receipt.commands.map(({ command, ending }) => {
    const start = withoutHalfPair(command.split('\n', 1).join('').slice(0, 80));
    return `$ ${start}${start === command.trimEnd() ? '' : '…'}: ${ending}`;
  });
  const lines = [...firstFew(files), ...commands.slice(-10), ...caveatsOf(receipt)];
  return [`Receipt: ${headlineOf(receipt)}`, ...lines.map((line) => `  ${line}`)].join('\n');
}
