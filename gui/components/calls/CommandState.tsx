import type { ReactNode } from 'react';
import type { ToolCall } from '../../../core/session/types';
import { selectCanAct } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { askAgent } from '../../store/thunks';
import { Button, Icon } from '../controls';

const SANDBOXES = { workspace: 'Sandboxed', readOnly: 'Sandboxed, read-only' };

/** Where a command runs or ran, and whether it still does. */
export function CommandState({ call: { id, status, sandbox, result } }: { call: ToolCall }): ReactNode {
  const canAct = useAppSelector(selectCanAct);
  const left = useAppSelector(({ session }) => session.background?.find((one) => one.id === result?.backgroundId));
  if (status !== 'calling' && status !== 'done') return null;
  return (
    <p className="card-line command-state quiet small">
      <span>
        <Icon name={sandbox ? 'shield' : 'unlock'} /> {sandbox ? SANDBOXES[sandbox] : 'Not sandboxed'}
      </span>
      {result?.backgroundId && <span>{left ? (left.ending ?? 'Running') : 'Ended'}</span>}
      {status === 'calling' && canAct && (
        <Button look="link" action={askAgent({ type: 'sendToBackground', callId: id })}>
          Move to background
        </Button>
      )}
    </p>
  );
}
