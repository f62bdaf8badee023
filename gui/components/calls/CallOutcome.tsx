import type { ReactNode } from 'react';
import { firstFew, plural } from '../../../core/base/text';
import type { SubagentStep, ToolCall, ToolResult } from '../../../core/session/types';
import { selectCanAct, selectUndoneCalls } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { askAgent, askEditor } from '../../store/thunks';
import type { CallPreview } from '../../text/callPreview';
import { Attached } from '../Attached';
import { Button, Disclosure, Icon, Scrollable } from '../controls';
import { Checklist } from '../Tasks';
import { Arguments, Diff, Tail } from './excerpts';

const SANDBOXES = { workspace: 'Sandboxed', readOnly: 'Sandboxed, read-only' };

interface Props {
  call: ToolCall;
  result: ToolResult;
  preview: CallPreview;
}

/** A command that has ended well takes one row, with the last line that it printed. */
export function glimpseOf({ status, description, result }: ToolCall): string | undefined {
  const isOver =
    status === 'done' && description?.kind === 'command' && result?.command?.exitCode === 0 && !result.backgroundId;
  return isOver ? result.command?.output.trimEnd().split('\n').at(-1)?.trim().slice(0, 200) || 'No output' : undefined;
}

export function SandboxMark({ sandbox }: Pick<ToolCall, 'sandbox'>): ReactNode {
  const label = sandbox ? SANDBOXES[sandbox] : 'Not sandboxed';
  return (
    <span className="status" role="img" aria-label={label} title={label}>
      <Icon name={sandbox ? 'shield' : 'unlock'} />
    </span>
  );
}

/** How a call ended, and the ways to get at any text that it did not write. */
export function CallOutcome({ call, result, preview }: Props): ReactNode {
  const { kind, command, compact } = call.description ?? {};
  const unused = call.status !== 'done' && !compact && preview.copyable !== '';
  const replaced = call.replacedDraft !== undefined;
  return (
    <>
      {result.diff && <Diff diff={result.diff} path={call.description?.locations[0]} />}
      {result.unsuccessful && <Tail text={result.command?.output ?? result.text} />}
      <Disclosure label={<span className="summary">{glimpseOf(call) ?? result.summary}</span>}>
        {command && <pre className="code whole">{command}</pre>}
        {kind === 'remote' && <Arguments args={call.args} />}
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

export function SubagentSteps({ steps }: { steps: SubagentStep[] }): ReactNode {
  return (
    <Disclosure label={<span className="summary">{plural(steps.length, 'step')}</span>}>
      <ol className="steps small">
        {steps.map((step, index) => (
          <StepLine key={index} step={step} />
        ))}
      </ol>
    </Disclosure>
  );
}

function StepLine({ step }: { step: SubagentStep }): ReactNode {
  const { title, subject, locations = [] } = step.description ?? {};
  return (
    <li>
      <span role="img" aria-label={step.failed ? 'Failed' : 'Done'}>
        <Icon name={step.failed ? 'error' : 'check'} />
      </span>
      <span>
        {[title, subject, ...locations].filter(Boolean).join(' ')} <span className="quiet">· {step.summary}</span>
      </span>
    </li>
  );
}

/** Keeps a card from saying "Updated" of a file that no longer is. */
export function UndoState({ call: { id, notKept } }: { call: ToolCall }): ReactNode {
  const undone = useAppSelector((state) => selectUndoneCalls(state).get(id));
  return (
    <>
      {undone && <p className="card-line quiet small">{undone === 'all' ? 'Undone' : 'Partly undone'}</p>}
      {notKept && <p className="card-line quiet small">Undo does not cover {firstFew(notKept, 3).join(', ')}</p>}
    </>
  );
}
