// The guards that all writing tools share.

import { attempting } from '../../base/errors';
import { countLines, plural } from '../../base/text';
import { findPlaceholder, shrinksALot } from '../../salvage/losses';
import type { Edit } from '../../salvage/types';
import { withoutLeftOut } from '../../session/revision';
import { knowledgeOf } from '../../session/sightings';
import type { Revision, ToolResult } from '../../session/types';
import { watchErrors } from '../../tools/getDiagnostics';
import type { Outcome, Plan } from '../../tools/tool';
import { applyEdits } from '../../workspace/edits/applyEdits';
import type { Contents } from '../../workspace/files/contents';
import { patchText } from '../../workspace/files/diffSummary';
import { strayBytesError } from '../../workspace/files/encoding';
import { withEndingsOf } from '../../workspace/files/lineEndings';
import type { Target } from '../../workspace/files/paths';
import { currentContents, type Proposal, propose } from '../../workspace/files/proposal';
import { refuseIfPartlyRead, refuseIfStale, sighting } from '../../workspace/files/unread';
import type { CallScope } from '../turn';
import { clearKeptMark, commit, type Origin } from './commit';

const NOTHING = { from: 0, to: 0 };

export interface Write {
  target: Target;
  /** All of the new text, or the edits that give it. */
  change: string | Edit[];
  draft?: Omit<Origin, 'callId'>;
  /** Doubtful seams, as offsets into the new text or into the last edit's. */
  seams?: number[];
  /** Why this write needs its own approval, beyond what the file itself shows. */
  cautions?: string[];
  /** Added to the result. */
  remarks?: string[];
}

export function planWrite(write: Write, scope: CallScope): Promise<Plan> {
  return attempting(`write ${write.target.path}`, async () => {
    const { target, change, seams = [] } = write;
    const before = await contentsAsRead(write, scope);
    const text = await newText(before, change);
    const proposal = await propose(scope.host, target, before, text);
    // A draft ends only by a write, so its write goes ahead even if it changes nothing.
    if (proposal.hash === before?.hash && !write.draft) {
      return { effects: [], run: async () => ({ result: unchanged(write, before) }) };
    }
    const seamLines = seams.map((seam) => lineOfSeam(text, change, seam));
    const cautions = [...cautionsFor(proposal, seamLines), ...(write.cautions ?? [])];
    const review = {
      path: target.path,
      before: before?.text.toWellFormed() ?? '',
      after: text.toWellFormed(),
      seamLines,
    };
    return {
      effects: [{ kind: 'write', path: target.path, cautions }],
      review,
      run: (revision = {}) => attempting(`write ${target.path}`, () => perform(write, proposal, revision, scope)),
    };
  });
}

function cautionsFor({ target, before, content: { text } }: Proposal, seamLines: number[]): string[] {
  const cautions = target.caution ? [target.caution] : [];
  if (before && shrinksALot(before.text, text)) {
    const was = plural(countLines(before.text), 'line');
    cautions.push(`The file shrinks by more than half, from ${was} to ${countLines(text)}.`);
  }
  const unproved = 'the model did not show that it resumed in the right place';
  return [
    ...cautions,
    ...seamLines.map((line) => `Check the seam at line ${line + 1} of ${target.path}: ${unproved}.`),
  ];
}

async function perform(write: Write, planned: Proposal, revision: Revision, scope: CallScope): Promise<Outcome> {
  const { target, before, content } = planned;
  // The diff editor gives all lines one ending.
  const edited = revision.edited === undefined ? content.text : withEndingsOf(content.text, revision.edited);
  const text = await withoutLeftOut(before?.text ?? '', edited, revision);
  const proposal = text === content.text ? planned : await propose(scope.host, target, before, text);
  const newErrors = await watchErrors(scope.host, target.file, before !== undefined);
  const hash = await commit(scope, proposal, { ...write.draft, callId: scope.callId }, scope.signal);
  await clearKeptMark(scope, target.file);
  if (hash === before?.hash && text === content.text) return { result: unchanged(write, before) };

  const verb = before ? 'Updated' : 'Created';
  const told = [
    `${verb} ${target.path}, now ${plural(countLines(text), 'line')}.`,
    ...(write.remarks ?? []),
    await difference('The user edited your version before accepting it:', content.text, edited, scope),
    await difference('The user left out these changes, so they are not in the file:', text, edited, scope),
    await newErrors(),
  ];
  const summary = [verb, edited !== content.text && 'with your edits', text !== edited && 'without what you left out']
    .filter(Boolean)
    .join(', ');
  // What the user has edited is no longer the model's own text, so it has to be read before it is replaced.
  const saw =
    text === content.text ? { file: target.file, hash } : sighting(target.file, { ...proposal.content, hash }, NOTHING);
  return { result: { text: told.filter(Boolean).join('\n'), summary, diff: proposal.diff, saw } };
}

/** Empty if the texts are the same. A result may hold two of these, so each gets half of the room. */
async function difference(heading: string, from: string, to: string, { room }: CallScope): Promise<string> {
  return from === to ? '' : `${heading}\n${await patchText(from, to, room / 2)}`;
}

function unchanged({ target, change, remarks = [] }: Write, before: Contents): ToolResult {
  const identical =
    typeof change === 'string' ? change === before.text : change.every((edit) => edit.old_text === edit.new_text);
  const why = identical
    ? 'it already holds this text.'
    : 'your text differs only in its line endings, and a file keeps its own. To convert them, run a command.';
  return {
    text: [`Nothing changed in ${target.path}: ${why}`, ...remarks].join('\n'),
    summary: identical ? 'Unchanged' : 'Unchanged: the file keeps its line endings',
    saw: sighting(target.file, before, NOTHING),
  };
}

/** The model may only replace what it has seen. */
async function contentsAsRead({ target, change }: Write, { host, store }: CallScope): Promise<Contents | undefined> {
  const contents = await currentContents(host, target.file);
  if (!contents) return undefined;
  const known = knowledgeOf(store.session, target.file);
  refuseIfStale(known, contents);
  if (typeof change === 'string') {
    if (contents.format.strays) throw strayBytesError(contents.format, 'replacing all of it');
    refuseIfPartlyRead(known, contents);
  } else if (contents.format.strays && change.some(({ old_text }) => old_text.includes('\ufffd'))) {
    throw strayBytesError(contents.format, 'an edit that includes them');
  }
  return contents;
}

async function newText(before: Contents | undefined, change: Write['change']): Promise<string> {
  if (!before && typeof change === 'string') return change;
  if (!before) throw new Error('it does not exist. Create it with write_file.');
  const pairs = typeof change === 'string' ? [{ old_text: before.text, new_text: change }] : change;
  for (const { old_text, new_text } of pairs) {
    const placeholder = await findPlaceholder(old_text, new_text);
    const advice = 'Write the code out, or edit only the part that changes.';
    if (placeholder) throw new Error(`the placeholder "${placeholder}" would replace real code. ${advice}`);
  }
  return typeof change === 'string' ? withEndingsOf(before.text, change) : applyEdits(before.text, change);
}

function lineOfSeam(text: string, change: Write['change'], seam: number): number {
  const lineOf = (within: string, offset: number): number => within.slice(0, offset).split('\n').length - 1;
  if (typeof change === 'string') return lineOf(change, seam);
  const inserted = change.at(-1)?.new_text ?? '';
  const [whole, part] = [text.replaceAll('\r\n', '\n'), inserted.replaceAll('\r\n', '\n')];
  return lineOf(whole, Math.max(0, whole.indexOf(part))) + lineOf(inserted, seam);
}
