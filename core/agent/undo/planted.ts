// A sandbox protects only the paths that exist. What a command puts in a protected place that is new is taken back.

import { logFailure } from '../../base/errors';
import { firstFew } from '../../base/text';
import { isContent } from '../../session/changes';
import { yesOrNo } from '../../session/requests';
import { actions } from '../../session/slice';
import type { Change, Note } from '../../session/types';
import { textIfAny } from '../../workspace/checkout/git';
import { makesProgramsRunCode } from '../../workspace/files/protectedPaths';
import { note, type Scope } from '../turn';
import { carryOut } from './restore';
import { planReversal, type Reversal } from './reversal';

/** `whole`: all else that the command did goes too. `asks`: it may well be the user's work, so they decide. */
export async function takeBackPlanted(
  scope: Scope,
  changes: Change[],
  { whole, asks }: { whole: boolean; asks: boolean },
): Promise<void> {
  const planted = changes.filter(
    ({ path, file, after }) => isContent(after) && makesProgramsRunCode(path, () => textIfAny(file) ?? ''),
  );
  if (planted.length === 0) return;
  const paths = firstFew(planted.map(({ path }) => path)).join(', ');
  if (!asks) return removePlanted(scope, whole ? changes : planted, planted, paths);
  const title = `${paths} changed while a command ran in the background, and can make another program run code.`;
  void scope.host
    .ask({
      kind: 'file',
      title,
      detail: 'If the change is not yours, take it back.',
      choices: yesOrNo('Keep it', 'Take it back'),
    })
    .then(({ choice }) => (choice === 'reject' ? removePlanted(scope, planted, planted, paths) : undefined))
    .catch(logFailure('take a change back'));
}

async function removePlanted(scope: Scope, wanted: Change[], planted: Change[], paths: string): Promise<void> {
  let [changes, reversal] = [wanted, await planReversal(scope.host, wanted, true)];
  if (reversal.conflicts.length > 0) [changes, reversal] = [planted, await planReversal(scope.host, planted, true)];
  const what = `A command wrote ${paths}, which can make another program run code, so ${changes === planted ? 'that' : 'all of its work'} was taken back.`;
  await takeBack(scope, changes, reversal, {
    forUser: `${what} Redo allows it.`,
    forModel: `${what} Write that file with write_file, or run the command with unsandboxed: true. Either asks the user.`,
  });
}

/** An Undo that Holdfast makes by itself. The user can redo it. */
export async function takeBack(
  scope: Scope,
  changes: Change[],
  reversal: Reversal,
  told: Pick<Note, 'forUser' | 'forModel'>,
): Promise<void> {
  const redo = await carryOut(scope, reversal);
  const changeIds = changes.filter((change) => !reversal.staying.has(change)).map(({ id }) => id);
  scope.store.inOneStep(() => {
    scope.store.dispatch(actions.changesUndone({ ids: changeIds }));
    note(scope, { tone: 'warning', ...told, changeIds, redo });
  });
}
