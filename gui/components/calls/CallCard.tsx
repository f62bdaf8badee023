import { memo, type ReactNode, useMemo, useState } from 'react';
import { countLines, plural } from '../../../core/base/text';
import type { ToolCall } from '../../../core/session/types';
import { useAppSelector } from '../../store/store';
import { selectFace } from '../../store/toolsSlice';
import { type CallPreview, CallReader } from '../../text/callPreview';
import { Notice } from '../Notice';
import { usePaced } from '../usePaced';
import { ApprovalPrompt } from './ApprovalPrompt';
import { CallHeader } from './CallHeader';
import { CallOutcome } from './CallOutcome';
import { CommandState } from './CommandState';
import { SubagentSteps } from './SubagentSteps';
import { Tail } from './Tail';
import { UndoState } from './UndoState';

export const CallCard = memo(function CallCard({ call }: { call: ToolCall }): ReactNode {
  const [reader] = useState(() => new CallReader());
  const args = usePaced(call.args, call.status === 'generating');
  const face = useAppSelector((state) => selectFace(state, call.name));
  const preview = useMemo(() => reader.read({ name: call.name, args }, face), [reader, call.name, args, face]);
  return (
    <div className={`card ${lookOf(call, preview)}`} data-status={call.status}>
      <CallHeader call={call} preview={preview} />
      {call.status === 'generating' && !preview.title.compact && <LivePreview preview={preview} />}
      {call.approval && <ApprovalPrompt call={call} approval={call.approval} preview={preview} />}
      {call.warning && <Notice tone="warning" text={call.warning} />}
      {call.output && <Tail text={call.output} />}
      {call.steps && <SubagentSteps steps={call.steps} />}
      {call.result && <CallOutcome call={call} result={call.result} preview={preview} />}
      {face?.kind === 'command' && <CommandState call={call} />}
      {call.result && <UndoState call={call} />}
    </div>
  );
});

function lookOf({ approval, status }: ToolCall, { title }: CallPreview): string {
  if (approval) return 'asking';
  return title.compact && status !== 'errored' && status !== 'canceled' ? 'compact' : '';
}

const LivePreview = memo(function LivePreview({
  preview: { piece, path, title, shown },
}: {
  preview: CallPreview;
}): ReactNode {
  // Until content arrives, the header says all there is to say.
  if (!shown || (!piece && (path || title.subject))) return null;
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
