// The plan that all writing tools share: what needs a second look, the write, and what the model is told.

import { stat } from 'node:fs/promises';
import { attempting, ifMissing, logFailure } from '../../base/errors';
import { countLines, countOf, plural, withLineFeeds } from '../../base/text';
import type { Diagnostic } from '../../protocol/agent';
import { shrinksALot } from '../../salvage/losses';
import type { FaultyLine } from '../../salvage/newFault';
import { newSyntaxFault } from '../../salvage/newFault';
import { withoutLeftOut } from '../../session/revision';
import type { Revision, ToolResult } from '../../session/types';
import { describeDoubt } from '../../session/wording';
import { listProblems } from '../../tools/getDiagnostics';
import type { Outcome, Plan } from '../../tools/tool';
import type { Contents } from '../../workspace/files/contents';
import { currentContents } from '../../workspace/files/current';
import { patchText } from '../../workspace/files/diffSummary';
import { withEndingsOf } from '../../workspace/files/lineEndings';
import type { Target } from '../../workspace/files/locate';
import { type Proposal, propose } from '../../workspace/files/proposal';
import { NOTHING, seenPart } from '../../workspace/files/unread';
import type { Machine } from '../../workspace/host';
import { throwIfAddsMask } from '../../workspace/secrets/masking';
import type { CallScope } from '../turn';
import type { TextChange } from './changedText';
import { changedText } from './changedText';
import { clearKeptMark, commit, type Origin } from './commit';

export interface Write {
  target: Target;
  change: TextChange;
  draft?: Omit<Origin, 'callId'>;
  /** Doubtful seams, as offsets into the new text or into the last edit's. */
  seams?: number[];
  /** The latest seam, doubtful or not. */
  joinedAt?: number;
  /** Why this write needs its own approval, beyond what the file itself shows. */
  cautions?: string[];
  /** Added to the result. */
  remarks?: string[];
}

/** A write that has passed the guards. */
export interface CheckedWrite {
  write: Write;
  proposal: Proposal;
  cautions: string[];
  seamLines: number[];
}

export async function planWrite(planned: Write, scope: CallScope): Promise<Plan> {
  const { write, proposal, cautions, seamLines } = await checkWrite(planned, scope);
  const { target, before, content } = proposal;
  // A draft ends only by a write, so its write goes ahead even if it changes nothing.
  if (proposal.hash === before?.hash && !write.draft) {
    return { effects: [], run: async () => ({ result: unchanged(write, before) }) };
  }
  const opensAt = seamLines[0] ?? (write.joinedAt && lineOfSeam(content.text, write.change, write.joinedAt));
  return {
    effects: [{ kind: 'write', path: target.path, cautions }],
    review: { path: target.path, ...proposal.shown, seamLines, opensAt },
    run: ({ revision = {} } = {}) =>
      attempting(`write ${target.path}`, () => perform(write, proposal, revision, scope)),
  };
}

export function checkWrite(write: Write, scope: CallScope): Promise<CheckedWrite> {
  return attempting(`write ${write.target.path}`, async () => {
    const { target, change, seams = [], remarks = [] } = write;
    const before = await currentContents(scope.host, target.file);
    const { text, loose } = await changedText(scope.host, write, before, scope.store.session);
    throwIfAddsMask(before?.text ?? '', text);
    const proposal = await propose(scope.host, target, before, text);
    const heading = 'The old text was not exactly as in the file. These lines changed:';
    const looseNote = loose ? await difference(heading, before?.text ?? '', text, scope) : '';
    const seamLines = seams.map((seam) => lineOfSeam(text, change, seam));
    const cautions = [
      ...cautionsFor(proposal, seamLines),
      ...(await hardLinkCaution(target)),
      ...(write.cautions ?? []),
    ];
    return { write: { ...write, remarks: [...remarks, looseNote] }, proposal, cautions, seamLines };
  });
}

function cautionsFor({ target, before, content: { text } }: Proposal, seamLines: number[]): string[] {
  const cautions = target.caution ? [target.caution] : [];
  if (before && shrinksALot(before.text, text)) {
    const was = plural(countLines(before.text), 'line');
    cautions.push(`The file shrinks by more than half, from ${was} to ${countLines(text)}.`);
  }
  return [...cautions, ...seamLines.map((line) => describeDoubt(target.path, line))];
}

/** Nothing says where a file's other names are, so any of them may be outside the workspace. */
async function hardLinkCaution({ file, path }: Target): Promise<string[]> {
  const links = (await stat(file).catch(ifMissing))?.nlink ?? 0;
  return links > 1 ? [`${path} is a hard link, so this may also change a file outside the workspace.`] : [];
}

async function perform(write: Write, planned: Proposal, revision: Revision, scope: CallScope): Promise<Outcome> {
  const { target, before, content } = planned;
  // The diff editor gives all lines one ending.
  const edited = revision.edited === undefined ? content.text : withEndingsOf(content.text, revision.edited);
  const text = await withoutLeftOut(before?.text ?? '', edited, revision);
  const proposal = text === content.text ? planned : await propose(scope.host, target, before, text);
  const newErrors = await watchErrors(scope.host, target.file, before !== undefined);
  const { hash, merged } = await commit(scope, proposal, { ...write.draft, callId: scope.callId }, scope.signal);
  await clearKeptMark(scope, target.file);
  if (hash === before?.hash && text === content.text) return { result: unchanged(write, before) };

  const fault = await newSyntaxFault(target.path, before?.text ?? '', text);
  const verb = before ? 'Updated' : 'Created';
  const told = [
    `${verb} ${target.path}, now ${plural(countLines(text), 'line')}.`,
    ...(write.remarks ?? []),
    merged && 'The user changed other lines of it meanwhile, and those changes stay.',
    await difference('The user edited your version before accepting it:', content.text, edited, scope),
    await difference('The user left out these changes, so they are not in the file:', text, edited, scope),
    describeFault(fault),
    await newErrors(),
  ];
  const summary = [
    verb,
    merged && 'round your own changes',
    edited !== content.text && 'with your edits',
    text !== edited && 'without what you left out',
    fault && `with a likely syntax error at line ${fault.line}`,
  ]
    .filter(Boolean)
    .join(', ');
  // What the user has edited is no longer the model's own text, so it has to be read before it is replaced.
  const fileSeen =
    text === content.text ? { file: target.file, hash } : seenPart(target.file, { ...proposal.content, hash }, NOTHING);
  return { result: { text: told.filter(Boolean).join('\n'), summary, diff: proposal.diff, fileSeen } };
}

export function describeFault(fault: FaultyLine | undefined): string {
  return fault ? `Line ${fault.line} does not parse, so check it for a syntax error:\n${fault.text}` : '';
}

/** Empty if the texts are the same. A result may hold three of these, so each gets a third of the room. */
async function difference(heading: string, from: string, to: string, { maxChars }: CallScope): Promise<string> {
  return from === to ? '' : `${heading}\n${await patchText(from, to, maxChars / 3)}`;
}

function unchanged({ target, change, remarks = [] }: Write, before: Contents): ToolResult {
  const pairs =
    typeof change === 'string' ? [{ old_text: before.text, new_text: change }] : Array.isArray(change) ? change : [];
  const identical = !pairs.some(
    ({ old_text: from, new_text: to }) => from !== to && withLineFeeds(from) === withLineFeeds(to),
  );
  const why = identical
    ? 'it already holds this text.'
    : 'your text differs only in its line endings, and a file keeps its own. To convert them, run a command.';
  return {
    text: [`Nothing changed in ${target.path}: ${why}`, ...remarks].join('\n'),
    summary: identical ? 'Unchanged' : 'Unchanged: the file keeps its line endings',
    fileSeen: seenPart(target.file, before, NOTHING),
  };
}

function lineOfSeam(text: string, change: Write['change'], seam: number): number {
  const lineOf = (within: string, offset: number): number => countOf('\n', within.slice(0, offset));
  if (typeof change === 'string') return lineOf(change, seam);
  // An offset into hunks has no place in the file, so the start of the last one stands for it.
  const inserted = Array.isArray(change)
    ? (change.at(-1)?.new_text ?? '')
    : 'hunks' in change
      ? (change.hunks.at(-1)?.new.join('\n') ?? '')
      : '';
  const [whole, part] = [text.replaceAll('\r\n', '\n'), inserted.replaceAll('\r\n', '\n')];
  return lineOf(whole, Math.max(0, whole.indexOf(part))) + (Array.isArray(change) ? lineOf(inserted, seam) : 0);
}

/** Call before a write. The function it gives tells, after the write, the errors that are new. It never throws. */
async function watchErrors(machine: Machine, file: string, exists: boolean): Promise<() => Promise<string>> {
  const { editor } = machine;
  if (!editor) return async () => '';
  const errors = async (settle: boolean): Promise<Diagnostic[]> => {
    const all = await editor.diagnostics({ file, settle }).catch(logFailure('read the diagnostics'));
    return all?.filter(({ severity }) => severity === 'error') ?? [];
  };
  // Lines move, so an error is known by its message.
  const known = exists ? (await errors(false)).map(({ message }) => message) : [];
  const isNew = ({ message }: Diagnostic): boolean =>
    !known.includes(message) || known.splice(known.indexOf(message), 1).length === 0;
  return async () => {
    const fresh = await listProblems(machine, (await errors(true)).filter(isNew));
    return fresh ? `New errors in this file:\n${fresh.text}` : '';
  };
}
