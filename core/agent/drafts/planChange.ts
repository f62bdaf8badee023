import { attempting } from '../../base/errors';
import { countLines, describeSize, plural, withoutHalfPair } from '../../base/text';
import { taggedAnchor } from '../../salvage/anchor';
import { findPlaceholder, shrinksALot } from '../../salvage/losses';
import type { Draft, Edit } from '../../salvage/types';
import type { FileChange, Outcome, Plan, Terms } from '../../tools/tool';
import { currentHash } from '../../workspace/files/current';
import { locateAllowed, type Target } from '../../workspace/files/locate';
import type { CallScope } from '../turn';
import { planWrite } from '../writes/planWrite';
import type { Joined, WrongPiece } from './joinPiece';
import { removeKeptCopies } from './kept';
import { draftsOf, NO_DRAFT, placePiece } from './placePiece';
import { askAgain, seamRemarks } from './slips';
import { draftUpdate } from './update';

const LATER_EDITS =
  'The edits up to the cut one were applied together. Any later edits of that call never arrived; send them again.';

export class PieceRefused extends Error {
  constructor(readonly piece: WrongPiece) {
    super(askAgain(piece));
  }
}

export async function planChange(change: FileChange, scope: CallScope): Promise<Plan> {
  const { path } = change;
  if (/[/\\]$/.test(path))
    throw new Error(`Cannot write ${path}: that names a folder. Folders are made with their first file.`);
  const target = await attempting(`write ${path}`, () => locateAllowed(scope.host, path));
  if ('edits' in change) return planEdits(target, change.edits, scope);

  const { content, more = false, startsAfresh } = change;
  const text = more ? withoutHalfPair(content) : content;
  const joined = await placePiece(scope, target, { text, startsAfresh, closed: true, unfinished: more });
  if (!joined) throw new Error(NO_DRAFT);
  if (joined.kind === 'wrong') throw new PieceRefused(joined);
  if (more) return planGrowth(target, joined, scope);

  return planFinish(target, joined, scope);
}

async function planEdits(target: Target, edits: Edit[], scope: CallScope): Promise<Plan> {
  // Sending a cut edit again, whole, settles its draft.
  const sentAgain = draftsOf(scope.store.session, target.file).find(({ edit }) =>
    edits.some(({ old_text }) => old_text === edit?.oldText),
  );
  const draft = sentAgain && { draftId: sentAgain.id, replacesDraft: true };
  return thenWithoutKeptCopies(await planWrite({ target, change: edits, draft }, scope), sentAgain, scope);
}

async function planFinish(target: Target, joined: Joined, scope: CallScope): Promise<Plan> {
  const { edit, text, seams } = joined;
  // A whole new file also settles a cut edit to it.
  const draft = joined.draft ?? draftsOf(scope.store.session, target.file).at(-1);
  const replaced = draft && !text.startsWith(draft.text) ? draft : undefined;
  const write = {
    target,
    change: edit ? [...edit.whole, { old_text: edit.oldText, new_text: text, replace_all: edit.replaceAll }] : text,
    draft: draft && { draftId: draft.id, replacesDraft: replaced !== undefined },
    seams,
    joinedAt: joined.keep || undefined,
    cautions: replaced ? await cautionsForReplacing(replaced, text) : await cautionsForOutdated(joined, scope),
    remarks: [...seamRemarks(joined), ...(edit ? [LATER_EDITS] : [])],
  };
  return thenWithoutKeptCopies(await planWrite(write, scope), draft, scope);
}

function thenWithoutKeptCopies(plan: Plan, draft: Draft | undefined, scope: CallScope): Plan {
  async function run(terms: Terms): Promise<Outcome> {
    const outcome = await plan.run(terms);
    if (draft) await removeKeptCopies(scope, draft);
    return outcome;
  }
  return { ...plan, run };
}

/** Reading the file again does not bring what it has gained into text that was written before. */
async function cautionsForOutdated({ draft, edit }: Joined, { host }: CallScope): Promise<string[]> {
  const hash = draft && !edit ? await currentHash(host, draft.file) : null;
  if (!draft || hash === null || hash === draft.targetHash) return [];
  return [`${draft.path} has changed since this text was begun, and writing it replaces those changes.`];
}

/** A draft is guarded like the file that it was to become. */
async function cautionsForReplacing(draft: Draft, text: string): Promise<string[]> {
  const placeholder = await findPlaceholder(draft.text, text);
  if (placeholder) throw new PieceRefused({ kind: 'wrong', draft, slip: 'placeholder', quote: placeholder });
  if (!shrinksALot(draft.text, text)) return [];
  return [`It replaces a draft of ${plural(countLines(draft.text), 'line')} with ${countLines(text)}.`];
}

async function planGrowth(target: Target, joined: Joined, scope: CallScope): Promise<Plan> {
  const draft = await draftUpdate(scope, target, joined, 'The model has not sent the rest yet.');
  const text = [
    `The draft of ${target.path} now has ${describeSize(joined.text)}. Nothing is written until a piece comes without "more".`,
    ...seamRemarks(joined),
    `Send the next piece with continue_file, and begin its content by repeating this exactly:\n${taggedAnchor(joined.text)}`,
  ].join('\n');
  return {
    effects: [],
    run: async () => ({ result: { text, summary: 'Added to the draft' }, draft: { ...draft, growing: true } }),
  };
}
