import { askingCall } from '../../core/session/selectors';
import type { Session, ToolCall } from '../../core/session/types';
import { describeWait } from '../../core/session/wording';
import { callTitle } from '../text/callTitle';
import { selectIsWorking } from './selectors';
import type { State } from './store';
import { selectFace } from './toolsSlice';

/** The state in one sentence for a screen reader. Deltas and ordinary steps leave it as it is. */
export function selectAnnouncement(state: State): string {
  const { reply, wait } = state.session;
  if (!selectIsWorking(state)) return describeRest(state.session);
  const asking = askingCall(state.session);
  if (asking) return describeApproval(state, asking, reply?.calls ?? []);
  return wait && wait.kind !== 'firstToken' ? describeWait(wait) : 'Holdfast is working';
}

/** The position tells two like calls in a row apart, so that both are announced. */
function describeApproval(state: State, call: ToolCall, calls: ToolCall[]): string {
  const position = calls.length > 1 ? `, ${calls.indexOf(call) + 1} of ${calls.length}` : '';
  return `Approval needed: ${callTitle(call.name, selectFace(state, call.name), {}).verb}${position}`;
}

function describeRest({ drafts, history, reply }: Session): string {
  const draft = drafts.at(-1);
  const latest = reply ?? history.at(-1);
  if (draft) return `A draft of ${draft.path} is waiting for your decision`;
  if (latest?.kind === 'note') return latest.forUser ?? '';
  if (latest?.kind !== 'reply' || !latest.ending) return '';
  const stopped = latest.ending.kind === 'stopped' || latest.calls.at(-1)?.status === 'canceled';
  return stopped ? 'Holdfast has stopped' : 'Holdfast has replied';
}
