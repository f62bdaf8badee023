import type { ReactNode } from 'react';
import { hasEnded } from '../../../core/session/selectors';
import type { CallStatus, ToolCall } from '../../../core/session/types';
import { selectCanAct } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { askEditor } from '../../store/thunks';
import type { CallPreview } from '../../text/callPreview';
import { Button, DiffCounts, FileName, Icon } from '../controls';

const STATUSES: Record<CallStatus, { icon: string; label: string }> = {
  generating: { icon: 'loading', label: 'Arriving' },
  generated: { icon: 'circle-large-outline', label: 'Waiting' },
  calling: { icon: 'loading', label: 'Running' },
  done: { icon: 'check', label: 'Done' },
  errored: { icon: 'error', label: 'Failed' },
  canceled: { icon: 'circle-slash', label: 'Canceled' },
  incomplete: { icon: 'debug-pause', label: 'Cut off' },
};

/** A call that ran its command is `done` whatever the command did, but only success earns the tick. */
function endStatus({ status, result }: ToolCall): { icon: string; label: string } {
  return result?.unsuccessful ? { icon: 'warning', label: 'Did not succeed' } : STATUSES[status];
}

export function CallHeader({ call, preview }: { call: ToolCall; preview: CallPreview }): ReactNode {
  const { path, command, title } = preview;
  const diff = call.approval?.diff ?? call.result?.diff;
  // While a command streams or awaits approval, the card's body shows it.
  const namesCommand = command && call.status !== 'generating' && !call.approval;
  return (
    <div className="card-header">
      {hasEnded(call) ? <StatusIcon {...endStatus(call)} /> : <ProgressIcon status={call.status} />}
      <span className="verb ellipsis" title={call.name}>
        {title.verb}
      </span>
      {title.subject && (
        <code className="ellipsis" title={title.subject}>
          {title.subject}
        </code>
      )}
      {path && <FileLink path={path} exists={call.result?.saw !== undefined} />}
      {namesCommand && <code className="ellipsis">{command}</code>}
      {diff && <DiffCounts added={diff.added} removed={diff.removed} />}
    </div>
  );
}

function FileLink({ path, exists }: { path: string; exists: boolean }): ReactNode {
  if (!exists) return <FileName path={path} />;
  return (
    <Button look="link" aria-label={`Open ${path}`} action={askEditor({ type: 'openFile', path })}>
      <FileName path={path} />
    </Button>
  );
}

function ProgressIcon({ status }: { status: CallStatus }): ReactNode {
  const canAct = useAppSelector(selectCanAct);
  const replyEnded = useAppSelector((state) => state.session.reply?.ending !== undefined);
  if (!canAct) return <StatusIcon icon="ellipsis" label="Unfinished" />;
  // A call that has arrived stays `generating` until its turn at the gate.
  return <StatusIcon {...STATUSES[status === 'generating' && replyEnded ? 'generated' : status]} />;
}

function StatusIcon({ icon, label }: { icon: string; label: string }): ReactNode {
  return (
    <span className="status" role="img" aria-label={label} title={label}>
      <Icon name={icon} spin={icon === 'loading'} />
    </span>
  );
}
