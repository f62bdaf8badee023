import type { ReactNode } from 'react';
import type { Approval } from '../../../core/session/types';
import { selectCanAct } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { askAgent, askEditor } from '../../store/thunks';
import type { CallPreview } from '../../text/callPreview';
import { revealHidden } from '../../text/excerpts';
import { Button } from '../controls';
import { Notice } from '../Notice';
import { Diff } from './Diff';

interface Props {
  callId: string;
  approval: Approval;
  preview: CallPreview;
}

export function ApprovalPrompt({ callId, approval: { cautions, diff }, preview }: Props): ReactNode {
  const canAct = useAppSelector(selectCanAct);
  return (
    <>
      {/* Nothing is approved unseen: what has no diff to review is shown whole. */}
      {diff ? <Diff diff={diff} /> : <pre className="code whole">{revealHidden(preview.shown)}</pre>}
      {cautions.map((caution) => (
        <Notice key={caution} tone="warning" text={caution} />
      ))}
      {canAct && (
        <div className="card-actions">
          <Button look="primary" action={askAgent({ type: 'accept', callId })}>
            Accept
          </Button>
          <Button action={askAgent({ type: 'reject', callId })}>Reject</Button>
          {diff && (
            <Button look="link" title="Open in the diff editor" action={askEditor({ type: 'showReview', callId })}>
              Review
            </Button>
          )}
        </div>
      )}
    </>
  );
}
