import { memo, type ReactNode, useMemo, useState } from 'react';
import { countLines, plural } from '../../../core/base/text';
import { hasEnded } from '../../../core/session/selectors';
import type { CallDescription, CallStatus, ToolCall } from '../../../core/session/types';
import { selectCanAct } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { askEditor } from '../../store/thunks';
import { type CallPreview, CallReader } from '../../text/callPreview';
import { Button, DiffCounts, FileName, Icon, Notice } from '../controls';
import { usePaced } from '../usePaced';
import { ApprovalPrompt } from './ApprovalPrompt';
import { CallOutcome, CommandState, glimpseOf, SandboxMark, SubagentSteps, UndoState } from './CallOutcome';
import { Tail } from './excerpts';

export const CallCard = memo(function CallCard({ call }: { call: ToolCall }): ReactNode {
  const [reader] = useState(() => new CallReader());
  const args = usePaced(call.args, call.status === 'generating');
  const { description } = call;
  const preview = useMemo(() => reader.read({ args, description }), [reader, args, description]);
  return (
    <div className={`card ${lookOf(call)}`} data-status={call.status}>
      <CallHeader call={call} />
      {call.status === 'generating' && !description?.compact && (
        <LivePreview preview={preview} description={description} />
      )}
      {call.approval && <ApprovalPrompt call={call} approval={call.approval} />}
      {call.warning && <Notice tone="warning" text={call.warning} />}
      {call.output && <Tail text={call.output} />}
      {call.steps && <SubagentSteps steps={call.steps} />}
      {call.result && <CallOutcome call={call} result={call.result} preview={preview} />}
      {description?.kind === 'command' && !glimpseOf(call) && <CommandState call={call} />}
      {call.result && <UndoState call={call} />}
    </div>
  );
});
const STATUSES: Record<CallStatus, { icon: string; label: string }> = {
  generating: { icon: 'loading', label: 'Arriving' },
  generated: { icon: 'circle-large-outline', label: 'Waiting' },
  calling: { icon: 'loading', label: 'Running' },
  done: { icon: 'check', label: 'Done' },
  errored: { icon: 'error', label: 'Failed' },
  canceled: { icon: 'circle-slash', label: 'Canceled' },
  incomplete: { icon: 'debug-pause', label: 'Cut off' },
};

function lookOf(call: ToolCall): string {
  const { approval, status, description } = call;
  if (approval) return 'asking';
  if (glimpseOf(call)) return 'compact';
  return description?.compact && status !== 'errored' && status !== 'canceled' ? 'compact' : '';
}

type LiveProps = { preview: CallPreview; description?: CallDescription };

const LivePreview = memo(function LivePreview({ preview: { piece, shown }, description }: LiveProps): ReactNode {
  // Until content arrives, the header says all there is to say.
  if (!shown || (!piece && (description?.locations.length || description?.subject))) return null;
  return (
    <>
      <Tail text={shown} />
      {piece && <Progress text={piece.text} />}
    </>
  );
});

function Progress({ text }: { text: string }): ReactNode {
  const [first] = useState(() => ({ at: performance.now(), length: text.length }));
  const seconds = (performance.now() - first.at) / 1000;
  const speed = Math.round((text.length - first.length) / seconds);
  return (
    <p className="card-line progress quiet small">
      <span>{plural(countLines(text), 'line')}</span>
      {seconds > 1 && speed > 0 && <span>{plural(speed, 'character')}/s</span>}
    </p>
  );
}

/** A call that ran its command is `done` whatever the command did, but only success earns the tick. */
function endStatus({ status, result }: ToolCall): { icon: string; label: string } {
  return result?.unsuccessful ? { icon: 'warning', label: 'Did not succeed' } : STATUSES[status];
}

function CallHeader({ call }: { call: ToolCall }): ReactNode {
  const { title, subject, command, locations = [] } = call.description ?? {};
  const path = locations.length === 1 ? locations[0] : undefined;
  const diff = call.approval?.diff ?? call.result?.diff;
  // While a command streams or awaits approval, the card's body shows it.
  const namesCommand = command && call.status !== 'generating' && !call.approval;
  return (
    <div className="card-header">
      {hasEnded(call) ? <StatusIcon {...endStatus(call)} /> : <ProgressIcon status={call.status} />}
      {glimpseOf(call) ? (
        <SandboxMark sandbox={call.sandbox} />
      ) : (
        <span className="verb ellipsis" title={call.name}>
          {title}
        </span>
      )}
      {subject && (
        <code className="ellipsis" title={subject}>
          {subject}
        </code>
      )}
      {path && <FileLink path={path} exists={call.result?.fileSeen !== undefined} />}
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
