import { attempting } from '../../base/errors';
import { countLines, describeSize, plural, withoutHalfPair } from '../../base/text';
import { taggedAnchor } from '../../salvage/anchor';
import { findPlaceholder, shrinksALot } from '../../salvage/losses';
import { END_OF_PATCH, parsePatch } from '../../salvage/patch';
import type { Draft } from '../../session/types';
import type { FileChange, Outcome, Plan, Terms } from '../../tools/tool';
import { currentHash } from '../../workspace/files/current';
import { locateAllowed, type Target } from '../../workspace/files/locate';
import { refuseFolder } from '../../workspace/files/nearName';
import { absolutePath } from '../../workspace/files/paths';
import { look } from '../../workspace/files/versions';
import type { CallScope } from '../turn';
import type { TextChange } from '../writes/changedText';
import type { Move } from '../writes/planPatch';
import { planPatch } from '../writes/planPatch';
import type { Write } from '../writes/planWrite';
import { planWrite } from '../writes/planWrite';
import type { Joined } from './joinPiece';
import { draftsOf, NO_DRAFT, PieceRefused, placePiece, seamRemarks } from './joinPiece';
import { removeKeptCopies } from './kept';
import { draftUpdate } from './salvage';

const LATER_EDITS =
  'The edits up to the cut one were applied together. Any later edits of that call never arrived; send them again.';

/** A write, with the draft that it ends. */
type Settling = Write & { ends?: Draft };

export async function planChange(change: FileChange, scope: CallScope): Promise<Plan> {
  if ('patch' in change) {
    if (!END_OF_PATCH.test(change.patch))
      throw new Error('The patch has no "*** End Patch", so none of it was applied.');
    return planSections(change.patch, undefined, scope);
  }
  if ('rewrites' in change) {
    const writes: Write[] = [];
    for (const rewrite of change.rewrites)
      writes.push({ target: await targetToWrite(rewrite.file, scope), change: rewrite });
    return writes[0] && writes.length === 1
      ? planWrite(writes[0], scope)
      : planPatch({ writes, removals: [], moves: [] }, scope);
  }
  const target = await targetToWrite(change.path, scope);
  if ('edits' in change) return planOne(editsTo(target, change.edits, scope), scope);

  const { content, more = false, startsAfresh } = change;
  const text = more ? withoutHalfPair(content) : content;
  const joined = await placed(target, { text, startsAfresh, closed: true, unfinished: more }, scope);
  if (more) return planGrowth(target, joined, scope);
  const write = await finishing(target, joined, scope);
  if (joined.patch === undefined) return planOne(write, scope);
  return planSections(joined.patch + (joined.edit ? `${joined.text}\n` : ''), write, scope);
}

function targetToWrite(path: string, { host }: CallScope): Promise<Target> {
  return attempting(`write ${path}`, async () => {
    const target = await locateAllowed(host, path);
    await refuseFolder(host, target);
    if (/[/\\]$/.test(path)) throw new Error('that names a folder. Folders are made with their first file');
    return target;
  });
}

async function placed(target: Target, piece: Parameters<typeof placePiece>[2], scope: CallScope): Promise<Joined> {
  const joined = await placePiece(scope, target, piece);
  if (!joined) throw new Error(NO_DRAFT);
  if (joined.kind === 'wrong') throw new PieceRefused(joined);
  return joined;
}

/** Sending a cut edit again, whole, settles its draft. */
function editsTo(target: Target, change: Exclude<TextChange, string>, { store }: CallScope): Settling {
  const ends = draftsOf(store.session, target.file).find(({ edit, patch }) =>
    Array.isArray(change) ? change.some(({ old_text }) => old_text === edit?.oldText) : edit && patch !== undefined,
  );
  return { target, change, ends, draft: ends && { draftId: ends.id, replacesDraft: true } };
}

async function finishing(target: Target, joined: Joined, scope: CallScope): Promise<Settling> {
  const { edit, text, seams, patch } = joined;
  // A whole new file also settles a cut edit to it.
  const ends = joined.draft ?? draftsOf(scope.store.session, target.file).at(-1);
  const replaced = ends && !text.startsWith(ends.text) ? ends : undefined;
  return {
    target,
    change: edit ? [...edit.whole, { old_text: edit.oldText, new_text: text, replace_all: edit.replaceAll }] : text,
    ends,
    draft: ends && { draftId: ends.id, replacesDraft: replaced !== undefined },
    seams,
    joinedAt: joined.keep || undefined,
    cautions: replaced ? await cautionsForReplacing(replaced, text) : await cautionsForOutdated(joined, scope),
    remarks: [...seamRemarks(joined), ...(edit || patch ? [LATER_EDITS] : [])],
  };
}

async function planOne(write: Settling, scope: CallScope): Promise<Plan> {
  return thenWithoutKeptCopies(await planWrite(write, scope), [write], scope);
}

/** `finished` is the text in which this patch was cut. If that was hunks, `text` ends with them. */
async function planSections(text: string, finished: Settling | undefined, scope: CallScope): Promise<Plan> {
  const patch = { writes: [] as Settling[], removals: [] as Target[], moves: [] as Move[] };
  for (const section of await attempting('read the patch', () => parsePatch(text))) {
    const target = await targetToWrite(section.path, scope);
    if (section.kind === 'add') {
      const piece = { text: section.text, startsAfresh: true, closed: true, unfinished: false };
      patch.writes.push(await finishing(target, await placed(target, piece, scope), scope));
    } else if (section.kind === 'delete') patch.removals.push(await notALink(target, section.path, scope));
    else {
      const change = { hunks: section.hunks };
      const write = target.file === finished?.target.file ? { ...finished, change } : editsTo(target, change, scope);
      if (!section.moveTo) patch.writes.push(write);
      else {
        await notALink(target, section.path, scope);
        patch.moves.push({ write, to: await targetToWrite(section.moveTo, scope) });
      }
    }
  }
  if (typeof finished?.change === 'string') patch.writes.push(finished);

  const [first] = patch.writes;
  const count = patch.writes.length + patch.removals.length + patch.moves.length;
  if (count === 0) throw new Error('The patch names no file. Begin each with "*** Add File: " or "*** Update File: ".');
  if (first && count === 1) return planOne(first, scope);
  return thenWithoutKeptCopies(await planPatch(patch, scope), patch.writes, scope);
}

/** A target is where its links lead, and removing that is not what was asked for. */
async function notALink(target: Target, path: string, { host }: CallScope): Promise<Target> {
  if (!(await look(absolutePath(host.roots, path)))?.isSymbolicLink()) return target;
  throw new Error(`${path} is a link, which a patch cannot move or delete. Use a command.`);
}

function thenWithoutKeptCopies(plan: Plan, writes: Settling[], scope: CallScope): Plan {
  async function run(terms: Terms): Promise<Outcome> {
    const outcome = await plan.run(terms);
    for (const { ends } of writes) if (ends) await removeKeptCopies(scope, ends);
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
