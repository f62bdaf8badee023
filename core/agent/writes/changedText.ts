// The text that a change gives, if the model knows enough of the file to make that change.

import { findPlaceholder } from '../../salvage/losses';
import type { Edit } from '../../salvage/types';
import type { Knowledge } from '../../session/sightings';
import { applyEdits, type Edited } from '../../workspace/edits/applyEdits';
import type { Contents } from '../../workspace/files/contents';
import { strayBytesError } from '../../workspace/files/encoding';
import { withEndingsOf } from '../../workspace/files/lineEndings';
import { didYouMean } from '../../workspace/files/nearName';
import type { Target, Workspace } from '../../workspace/files/paths';
import { refuseIfPartlyRead, refuseIfStale } from '../../workspace/files/unread';

export async function changedText(
  workspace: Workspace,
  { target, change }: { target: Target; change: string | Edit[] },
  before: Contents | undefined,
  known: Knowledge | undefined,
): Promise<Pick<Edited, 'text' | 'loose'>> {
  if (typeof change === 'string') {
    return { text: before ? await rewritten(before, change, known) : change, loose: false };
  }
  if (!before) {
    throw new Error(`it does not exist. ${(await didYouMean(workspace, target)) ?? 'Create it with write_file.'}`);
  }
  // A miss quotes the file, and that must be no way round the approval that reading it needs.
  if (target.caution || target.secret) refuseIfStale(known, before);
  return edited(before, change, known);
}

async function rewritten(before: Contents, text: string, known: Knowledge | undefined): Promise<string> {
  refuseIfStale(known, before);
  if (before.format.strays) throw strayBytesError(before.format, 'replacing all of it');
  refuseIfPartlyRead(known, before);
  await refusePlaceholder(before.text, text);
  return withEndingsOf(before.text, text);
}

async function edited(before: Contents, edits: Edit[], known: Knowledge | undefined): Promise<Edited> {
  for (const { old_text, new_text } of edits) {
    if (before.format.strays && old_text.includes('\ufffd')) {
      throw strayBytesError(before.format, 'an edit that includes them');
    }
    await refusePlaceholder(old_text, new_text);
  }
  const result = await applyEdits(before.text, edits);
  // A unique match is its own proof of reading.
  if (!result.unique) refuseIfStale(known, before);
  return result;
}

async function refusePlaceholder(old: string, changed: string): Promise<void> {
  const placeholder = await findPlaceholder(old, changed);
  const advice = 'Write the code out, or edit only the part that changes.';
  if (placeholder) throw new Error(`the placeholder "${placeholder}" would replace real code. ${advice}`);
}
