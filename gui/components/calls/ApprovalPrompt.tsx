import { type ReactNode, useState } from 'react';
import type { Approval, ToolCall } from '../../../core/session/types';
import { selectCanAct } from '../../store/selectors';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { allowAlways, askAgent, askEditor } from '../../store/thunks';
import type { CallPreview } from '../../text/callPreview';
import { revealHidden } from '../../text/excerpts';
import { Button, IconButton } from '../controls';
import { InlineEditor } from '../InlineEditor';
import { Notice } from '../Notice';
import { Arguments } from './Arguments';
import { Diff } from './Diff';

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
      {approval.cautions.map((caution) => (
        <Notice key={caution} tone="warning" text={caution} />
      ))}
      {canAct && <Decision callId={call.id} approval={approval} />}
    </>
  );
}

/** Nothing is approved unseen: what has no diff to review is shown whole. */
function Proposal({ call, approval: { diff }, preview: { command } }: Props): ReactNode {
  if (diff) return <Diff diff={diff} />;
  return command ? <pre className="code whole">{revealHidden(command)}</pre> : <Arguments args={call.args} />;
}

function Decision({ callId, approval: { diff, prefixes = [] } }: { callId: string; approval: Approval }): ReactNode {
  const dispatch = useAppDispatch();
  const [explaining, setExplaining] = useState(false);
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
        <Button look="primary" data-shortcut="accept" action={askAgent({ type: 'accept', callId })}>
          Accept
        </Button>
        <Button data-shortcut="reject" action={askAgent({ type: 'reject', callId })}>
          Reject
        </Button>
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
      {prefixes.length > 0 && (
        <div className="card-more small">
          <AlwaysAllow callId={callId} prefixes={prefixes} />
        </div>
      )}
    </>
  );
}

function AlwaysAllow({ callId, prefixes }: { callId: string; prefixes: string[] }): ReactNode {
  return (
    <Button
      look="link"
      title="Run this, and from now on any command that starts the same way (holdfast.allowedCommands)"
      action={allowAlways(callId, prefixes)}
    >
      Always allow {prefixes.map((prefix) => `“${revealHidden(prefix)}”`).join(', ')}
    </Button>
  );
}
