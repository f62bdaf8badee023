// Settling what a dead process, or a fault in the loop, left open. Nothing is run again.
import { describeError } from '../base/errors';
import { recoverPiece } from '../salvage/recover';
import { scan } from '../salvage/scanner';
import { hasEnded } from '../session/selectors';
import { actions, type CallOutcome } from '../session/slice';
import type { Change, Ending, ToolCall } from '../session/types';
import { describeEnding } from '../session/wording';
import { beforeImageFile } from '../workspace/files/beforeImages';
import { hashOnDisk } from '../workspace/files/contents';
import { settleWrite } from './commit';
import { salvage } from './drafts/salvage';
import type { Scope } from './turn';
import { note } from './turn';

export const CRASH: Ending = { kind: 'interrupted', cause: 'crash' };

export async function recover(scope: Scope, interruption: Ending): Promise<void> {
  const { store } = scope;
  const { running, writing } = store.session;
  if (writing && (await settleWrite(scope)) === null) await reportIfTorn(scope, writing);

  store.dispatch(actions.replyEnded({ ending: interruption }));
  const { reply } = store.session;
  const open = reply?.calls.filter((call) => !hasEnded(call)) ?? [];
  const ends: CallOutcome[] = [];
  for (const call of open) {
    const end = await settleOpenCall(scope, call, reply?.ending ?? interruption, describeEnding(interruption));
    store.dispatch(actions.toolEnded({ id: call.id, ...end }));
    ends.push(end);
  }
  store.dispatch(actions.replySettled());

  if (!running) return;
  store.dispatch(actions.turnEnded());
  if (ends.some(({ draft }) => draft)) return;
  const cause = describeEnding(interruption);
  note(scope, {
    tone: 'warning',
    forUser: `Cut off. ${cause}`,
    forModel: `Your turn was cut off. ${cause}`,
    offer: 'goOn',
  });
}

async function settleOpenCall(scope: Scope, call: ToolCall, ending: Ending, cause: string): Promise<CallOutcome> {
  const change = scope.store.session.changes.find(({ callId }) => callId === call.id);
  if (change) {
    const saw = { file: change.file, hash: change.after };
    return { status: 'done', result: { text: `Wrote ${change.path}.`, summary: 'Written', saw } };
  }
  const piece = recoverPiece(call.name, scan(call.args));
  // A write that did not land is known not to have happened, so its text is salvaged like any other.
  if (call.status === 'calling' && !piece) {
    const text = `Outcome unknown: this call was running when it was interrupted. ${cause} It was not run again.`;
    return { status: 'errored', result: { text, summary: 'Outcome unknown: interrupted while it ran' } };
  }
  if (ending.kind === 'refused') {
    return {
      status: 'errored',
      result: { text: `${describeEnding(ending)} This call did not run.`, summary: 'Not run' },
    };
  }
  return salvage(scope, call, cause);
}

/** A file that is written in place, such as a hard-linked one, can be left in between. */
async function reportIfTorn(scope: Scope, { file, path, before }: Change): Promise<void> {
  const now = await hashOnDisk(file).catch(describeError);
  if (before === null || now === before) return;
  const image = beforeImageFile(scope.host.home, before);
  const text = `After an interrupted write, ${path} holds neither its old nor its new content. The old content is in ${image}.`;
  scope.store.dispatch(actions.warned({ warning: text }));
}
