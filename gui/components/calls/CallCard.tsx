import { memo, type ReactNode, useState } from 'react';
import type { ToolCall } from '../../../core/session/types';
import { plural } from '../../../core/session/wording';
import { type CallPreview, CallReader } from '../../text/callPreview';
import { lastLines } from '../../text/excerpts';
import { ApprovalPrompt } from './ApprovalPrompt';
import { CallHeader } from './CallHeader';
import { CallOutcome } from './CallOutcome';

const LINES_SHOWN = 12;

export const CallCard = memo(function CallCard({ call }: { call: ToolCall }): ReactNode {
  const [reader] = useState(() => new CallReader());
  const preview = reader.read(call);
  return (
    <div className={call.approval ? 'card asking' : 'card'} data-status={call.status}>
      <CallHeader call={call} preview={preview} />
      {call.status === 'generating' && <LivePreview preview={preview} />}
      {call.approval && <ApprovalPrompt call={call} approval={call.approval} preview={preview} />}
      {call.output && <Tail text={call.output} />}
      {call.result && <CallOutcome call={call} result={call.result} preview={preview} />}
    </div>
  );
});

function LivePreview({ preview: { piece, path, title, shown } }: { preview: CallPreview }): ReactNode {
  // Until content arrives, the header says all there is to say.
  if (!shown || (!piece && (path || title.subject))) return null;
  return (
    <>
      <Tail text={shown} />
      {piece && <p className="card-line quiet small">{plural(piece.text.length, 'character')} so far</p>}
    </>
  );
}

function Tail({ text }: { text: string }): ReactNode {
  return (
    <pre className="code tail">
      <span>{lastLines(text, LINES_SHOWN)}</span>
    </pre>
  );
}
