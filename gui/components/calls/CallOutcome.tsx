import type { ReactNode } from 'react';
import type { ToolCall, ToolResult } from '../../../core/session/types';
import { askEditor } from '../../store/thunks';
import type { CallPreview } from '../../text/callPreview';
import { Attached } from '../Attached';
import { Button } from '../controls';
import { Disclosure } from '../Disclosure';
import { Scrollable } from '../Scrollable';
import { Checklist } from '../Tasks';
import { Arguments } from './Arguments';
import { Diff } from './Diff';
import { Tail } from './Tail';

interface Props {
  call: ToolCall;
  result: ToolResult;
  preview: CallPreview;
}

/** How a call ended, and the ways to get at any text that it did not write. */
export function CallOutcome({ call, result, preview }: Props): ReactNode {
  const unused = call.status !== 'done' && !preview.title.compact && preview.copyable !== '';
  const replaced = call.replacedDraft !== undefined;
  return (
    <>
      {result.diff && <Diff diff={result.diff} />}
      {result.unsuccessful && <Tail text={outputOf(result)} />}
      <Disclosure label={<span className="summary">{result.summary}</span>}>
        {preview.command && <pre className="code whole">{preview.command}</pre>}
        {preview.title.generic && <Arguments args={call.args} />}
        {result.tasks ? <Checklist tasks={result.tasks} /> : <Scrollable className="result">{result.text}</Scrollable>}
        <Attached images={result.images} />
      </Disclosure>
      {(unused || replaced) && (
        <div className="card-line links">
          {unused && (
            <Button look="link" action={askEditor({ type: 'copy', text: preview.copyable })}>
              Copy text
            </Button>
          )}
          {unused && preview.piece?.startsAfresh && !call.draftId && (
            <Button look="link" action={askEditor({ type: 'saveAs', source: { callId: call.id } })}>
              Save as…
            </Button>
          )}
          {replaced && (
            <Button
              look="link"
              action={askEditor({ type: 'showText', source: { callId: call.id, version: 'replaced' } })}
            >
              Open earlier draft
            </Button>
          )}
        </div>
      )}
      {call.edited !== undefined && call.status !== 'done' && <KeptEdits callId={call.id} />}
    </>
  );
}

/** The model's copy holds the summary, which the card has a line for. */
function outputOf({ text, summary }: ToolResult): string {
  return text
    .split('\n')
    .filter((line) => line !== `[${summary}]` && !line.startsWith(`[${summary}. `))
    .join('\n');
}

function KeptEdits({ callId }: { callId: string }): ReactNode {
  const source = { callId, version: 'edited' } as const;
  return (
    <div className="card-line links">
      <Button look="link" action={askEditor({ type: 'showText', source })}>
        Open your edits
      </Button>
      <Button look="link" action={askEditor({ type: 'saveAs', source })}>
        Save your edits as…
      </Button>
    </div>
  );
}
