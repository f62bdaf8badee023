// The net difference that a run of changes has made to one file, without what the user has edited in between.

import { isContent } from '../session/changes';
import type { Transition } from '../session/types';
import { linesOf, mergeRound, type Replacement, replacements } from '../workspace/edits/merge';
import { decode, encodingOf } from '../workspace/files/encoding';
import { isLink, isUnread } from '../workspace/files/versions';
import type { ConversationHost } from '../workspace/host';

const MAX_COMPARED_BYTES = 4 * 1024 * 1024;

export type Step = Pick<Transition, 'before' | 'after' | 'beforeMode'>;

/** A stored version as text. Empty if there was no file, and undefined if it is no text or is not stored. */
export async function textOf(host: ConversationHost, file: string, hash: string | null): Promise<string | undefined> {
  if (!isContent(hash)) return '';
  const bytes = isUnread(hash) ? undefined : await host.images.find(hash);
  return bytes && bytes.length <= MAX_COMPARED_BYTES
    ? (await decode(bytes, await encodingOf(host, file)))?.text
    : undefined;
}

/** What the file would hold without the steps, given that it holds `now`. Undefined if it is no text. */
export async function textWithout(
  host: ConversationHost,
  file: string,
  steps: Step[],
  now: { hash: string | null; text: string },
): Promise<string | undefined> {
  const [first] = steps;
  if (!first || isLink(first.beforeMode)) return undefined;
  let text = await textOf(host, file, first.before);
  for (const [at, { after }] of steps.entries()) {
    const next = steps[at + 1];
    // A file that was made or deleted has no lines for the user's edits to go to.
    if (text === undefined || first.before === null || after === (next ? next.before : now.hash)) continue;
    const [left, found] = [await textOf(host, file, after), next ? await textOf(host, file, next.before) : now.text];
    if (left !== undefined && found !== undefined) text = await mergeRound(left, found, text);
  }
  return text;
}

/** Each run of changed lines. Texts that differ nearly everywhere are one. */
export async function hunksBetween(before: string, after: string): Promise<Replacement[]> {
  return (await replacements(before, after)) ?? [{ from: 0, to: linesOf(before).length, lines: linesOf(after) }];
}

export function countsOf(hunks: Replacement[]): { added: number; removed: number } {
  return {
    added: hunks.reduce((sum, { lines }) => sum + lines.length, 0),
    removed: hunks.reduce((sum, { from, to }) => sum + to - from, 0),
  };
}
