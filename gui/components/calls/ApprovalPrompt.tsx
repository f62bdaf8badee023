import { type ReactNode, useState } from 'react';
import { describeRules } from '../../../core/protocol/settings';
import { allCalls, hasEnded, mayRun } from '../../../core/session/selectors';
import type { Approval, ToolCall } from '../../../core/session/types';
import { selectCanAct } from '../../store/selectors';
import { type State, useAppDispatch, useAppSelector } from '../../store/store';
import { allowAlways, allowAndUseAuto, askAgent, askEditor } from '../../store/thunks';
import { selectFace } from '../../store/toolsSlice';
import type { CallPreview } from '../../text/callPreview';
import { revealHidden } from '../../text/excerpts';
import { ABOUT_AUTO, selectOffersAuto } from '../AutoOffer';
import { Button, IconButton } from '../controls';
import { InlineEditor } from '../InlineEditor';
import { Notice } from '../Notice';
import { Arguments } from './Arguments';
import { Diff } from './Diff';
import { Hunks } from './Hunks';

interface Props {
  call: ToolCall;
  approval: Approval;
  preview: CallPreview;
}

export function ApprovalPrompt({ call, approval, preview }: Props): ReactNode {
  const canAct = useAppSelector(selectCanAct);
  return (
    <>
      <Proposal call={call} approval={approval} preview={preview} />
      {call.edited !== undefined && <p className="card-line quiet small">This includes your edits.</p>}
      {approval.cautions.map((caution) => (
        <Notice key={caution} tone="warning" text={caution} />
      ))}
      {canAct && <Decision callId={call.id} approval={approval} />}
    </>
  );
}

/** Nothing is approved unseen: what has no diff to review is shown whole. */
function Proposal({ call, approval: { diff, hunks }, preview: { command } }: Props): ReactNode {
  if (hunks) return <Hunks call={call} hunks={hunks} />;
  if (diff) return <Diff diff={diff} />;
  return command ? <pre className="code whole">{revealHidden(command)}</pre> : <Arguments args={call.args} />;
}

function Decision({
  callId,
  approval: { diff, cautions, prefixes = [] },
}: {
  callId: string;
  approval: Approval;
}): ReactNode {
  const dispatch = useAppDispatch();
  const [explaining, setExplaining] = useState(false);
  const writes = useAppSelector(selectWaitingWrites);
  const offersAuto = useAppSelector((state) => selectOffersAuto(state) && selectIsFirstApproval(state, callId));
  if (explaining) {
    return (
      <InlineEditor
        label="What should it do instead?"
        submitLabel="Reject and tell"
        onSubmit={(reason) => dispatch(askAgent({ type: 'reject', callId, reason }))}
        onCancel={() => setExplaining(false)}
      />
    );
  }
  return (
    <>
      <div className="card-actions">
        <Button look="primary" action={askAgent({ type: 'accept', callId })}>
          Accept
        </Button>
        <Button action={askAgent({ type: 'reject', callId })}>Reject</Button>
        <IconButton icon="comment" label="Reject with a reason…" action={() => setExplaining(true)} />
        {diff && (
          <IconButton
            icon="diff"
            label="Review"
            title="Review in the diff editor, where you can edit it before accepting"
            action={askEditor({ type: 'showReview', callId })}
          />
        )}
      </div>
      {diff && writes > 1 && (
        <div className="card-more small">
          <Button
            look="link"
            title="Commands, and writes that need their own approval, still ask"
            action={askAgent({ type: 'acceptAll', callId })}
          >
            Accept all {writes} writes of this reply
          </Button>
        </div>
      )}
      {prefixes.length > 0 && (
        <div className="card-more small">
          <AlwaysAllow callId={callId} prefixes={prefixes} />
        </div>
      )}
      {offersAuto && cautions.length === 0 && (
        <div className="card-more small">
          <Button look="link" title={ABOUT_AUTO} action={allowAndUseAuto(callId)}>
            Go ahead, and use Auto mode from now on
          </Button>
        </div>
      )}
    </>
  );
}

/** Auto mode would still ask about an MCP tool, so it is not offered there. */
function selectIsFirstApproval(state: State, callId: string): boolean {
  const changesFiles = ({ name }: ToolCall): boolean =>
    ['write', 'command'].includes(selectFace(state, name)?.kind ?? '');
  return allCalls(state.session).find((call) => changesFiles(call) && call.status !== 'errored')?.id === callId;
}

function selectWaitingWrites(state: State): number {
  const { reply } = state.session;
  const waiting = reply?.calls.filter((call) => !hasEnded(call) && mayRun(reply, call)) ?? [];
  return waiting.filter(({ name }) => selectFace(state, name)?.kind === 'write').length;
}

function AlwaysAllow({ callId, prefixes }: { callId: string; prefixes: string[] }): ReactNode {
  return (
    <Button
      look="link"
      title="Run this, and add the rule to holdfast.allowedCommands"
      action={allowAlways(callId, prefixes)}
    >
      Always allow {revealHidden(describeRules(prefixes))}
    </Button>
  );
}
