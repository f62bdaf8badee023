// Settling what a dead process, or a fault in the loop, left open. Nothing is run again.

import { describeError } from '../base/errors';
import { arrivedWhole, hasEnded } from '../session/selectors';
import { actions, type CallOutcome } from '../session/slice';
import type { Change, Ending, Reply, ToolCall } from '../session/types';
import { describeEnding } from '../session/wording';
import { pieceOf } from '../tools/toolbox';
import { hashOnDisk } from '../workspace/files/contents';
import { updateDescription } from './deltas';
import { holdWholeCall, salvage } from './drafts/salvage';
import { note, type Scope } from './turn';
import { abandonRestore } from './undo/restore';
import { settleWrite } from './writes/commit';

export const CRASH: Ending = { kind: 'interrupted', cause: 'crash' };

export async function recover(scope: Scope, interruption: Ending): Promise<void> {
  const { store } = scope;
  const { running, writing } = store.session;
  if (writing && (await settleWrite(scope)) === null) await reportIfTorn(scope, writing);
  await abandonRestore(scope);

  const wasStreaming = store.session.reply !== undefined && !store.session.reply.ending;
  const cause = wasStreaming ? describeEnding(interruption) : describeInterruption(interruption);
  store.dispatch(actions.replyEnded({ ending: interruption }));
  const ends = store.session.reply ? await settleOpenCalls(scope, store.session.reply, cause) : [];
  store.dispatch(actions.replySettled());

  if (!running) return;
  store.dispatch(actions.turnEnded());
  if (ends.some(({ draft }) => draft)) return;
  const [title, what] = wasStreaming ? ['Cut off', 'cut off'] : ['Interrupted', 'interrupted'];
  note(scope, {
    tone: 'warning',
    forUser: `${title}. ${cause}`,
    forModel: `Your turn was ${what}. ${cause}`,
    offer: 'goOn',
  });
}

/** The cause, where no reply was arriving. */
function describeInterruption(interruption: Ending): string {
  const crashed = interruption.kind === 'interrupted' && interruption.cause === 'crash';
  return crashed ? 'Holdfast was closed or crashed.' : describeEnding(interruption);
}

async function settleOpenCalls(scope: Scope, reply: Reply, cause: string): Promise<CallOutcome[]> {
  const ends: CallOutcome[] = [];
  for (const call of reply.calls.filter((call) => !hasEnded(call))) {
    updateDescription(scope.store, call.id);
    const end = await settleOpenCall(scope, reply, call, cause);
    scope.store.dispatch(actions.toolEnded({ id: call.id, ...end }));
    ends.push(end);
  }
  return ends;
}

async function settleOpenCall(scope: Scope, reply: Reply, call: ToolCall, cause: string): Promise<CallOutcome> {
  const changes = scope.store.session.changes.filter(({ callId, watched }) => callId === call.id && !watched);
  const [change] = changes;
  if (change) {
    const fileSeen = change.after ? { file: change.file, hash: change.after } : undefined;
    const text = `Wrote ${changes.map(({ path }) => path).join(', ')}.`;
    return { status: 'done', result: { text, summary: 'Written', fileSeen } };
  }
  const piece = pieceOf(call);
  // A write that did not land is known not to have happened, so its text is salvaged like any other.
  if (call.status === 'calling' && !piece) {
    const text = `Outcome unknown: this call was running when it was interrupted. ${cause} It was not run again.`;
    return { status: 'errored', result: { text, summary: 'Outcome unknown: interrupted while it ran' } };
  }
  if (reply.ending?.kind === 'refused') {
    const text = `${describeEnding(reply.ending)} This call did not run.`;
    return { status: 'errored', result: { text, summary: 'Not run' } };
  }
  const isWhole = arrivedWhole(reply, call);
  if (isWhole && !piece) {
    const text = `This call arrived whole, but it did not run. ${cause} Send it again if it is still needed.`;
    return { status: 'canceled', result: { text, summary: `Not run. ${cause}` } };
  }
  return (isWhole && (await holdWholeCall(scope, call, cause))) || salvage(scope, call, cause);
}

/** A file that is written in place, such as a hard-linked one, can be left in between. */
async function reportIfTorn(scope: Scope, { file, path, before }: Change): Promise<void> {
  const now = await hashOnDisk(file).catch(describeError);
  if (before === null || now === before) return;
  const image = scope.host.images.fileOf(before);
  const text = `After an interrupted write, ${path} holds neither its old nor its new content. The old content is in ${image}.`;
  scope.store.dispatch(actions.warned({ warning: text }));
}
