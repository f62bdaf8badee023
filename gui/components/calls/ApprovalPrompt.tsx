import { type ReactNode, useState } from 'react';
import type { PendingRequest } from '../../../core/session/requests';
import { isLeftOut } from '../../../core/session/revision';
import type { Approval, Hunk, ToolCall } from '../../../core/session/types';
import { selectCanAct } from '../../store/selectors';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { answer, askAgent, askEditor } from '../../store/thunks';
import { revealHidden } from '../../text/excerpts';
import { DiffCounts, IconButton, Notice } from '../controls';
import { InlineEditor } from '../InlineEditor';
import { ChoiceButton } from '../requests';
import { Arguments, Diff, DiffLines } from './excerpts';

interface Props {
  call: ToolCall;
  approval: Approval;
}

export function ApprovalPrompt({ call, approval }: Props): ReactNode {
  const request = useAppSelector((state) =>
    state.session.requests?.find((each) => selectCanAct(state) && each.kind === 'call' && each.callId === call.id),
  );
  return (
    <>
      <Proposal call={call} approval={approval} />
      {call.edited !== undefined && <p className="card-line quiet small">This includes your edits.</p>}
      {approval.cautions.map((caution) => (
        <Notice key={caution} tone="warning" text={caution} />
      ))}
      {approval.joins?.map((join) => (
        <Diff key={join.lines[0]?.line} diff={join} path={call.description?.locations[0]} whole />
      ))}
      {request && <Decision key={request.id} request={request} reviewed={approval.diff && call.id} />}
    </>
  );
}

/** Nothing is approved unseen: what has no diff to review is shown whole. */
function Proposal({ call, approval: { diff, hunks } }: Props): ReactNode {
  const command = call.description?.command;
  if (hunks) return <Hunks call={call} hunks={hunks} />;
  if (diff) return <Diff diff={diff} path={call.description?.locations[0]} />;
  return command ? <pre className="code whole">{revealHidden(command)}</pre> : <Arguments args={call.args} />;
}

/** `reviewed` is the call whose diff can be opened in the editor. */
function Decision({ request, reviewed }: { request: PendingRequest; reviewed?: string }): ReactNode {
  const dispatch = useAppDispatch();
  const [explaining, setExplaining] = useState(false);
  if (explaining) {
    return (
      <InlineEditor
        label="What should it do instead?"
        submitLabel="Reject and tell"
        onSubmit={(text) => dispatch(answer(request, 'reject', text))}
        onCancel={() => setExplaining(false)}
      />
    );
  }
  const [main, more] = [request.choices.slice(0, 2), request.choices.slice(2)];
  return (
    <>
      <div className="card-actions">
        {main.map((choice) => (
          <ChoiceButton key={choice.id} request={request} choice={choice} />
        ))}
        <IconButton icon="comment" label="Reject with a reason…" action={() => setExplaining(true)} />
        {reviewed && (
          <IconButton
            icon="diff"
            label="Review"
            title="Review in the diff editor, where you can edit it before accepting"
            action={askEditor({ type: 'showReview', callId: reviewed })}
          />
        )}
      </div>
      {more.map((choice) => (
        <div className="card-more small" key={choice.id}>
          <ChoiceButton look="link" title={choice.effect} request={request} choice={choice} />
        </div>
      ))}
    </>
  );
}

/** A proposal in parts, each of which can be left out. */
function Hunks({ call, hunks }: { call: ToolCall; hunks: Hunk[] }): ReactNode {
  const dispatch = useAppDispatch();
  const canAct = useAppSelector(selectCanAct);
  return (
    <fieldset className="hunks" aria-label="Changes to accept" disabled={!canAct}>
      {hunks.map(({ before, diff }, index) => {
        const taken = !isLeftOut({ before }, call);
        return (
          <div key={before.from}>
            <label className="card-line small">
              <input
                type="checkbox"
                checked={taken}
                onChange={() => dispatch(askAgent({ type: 'chooseHunk', callId: call.id, before, taken: !taken }))}
              />
              <span className="ellipsis">
                Change {index + 1} of {hunks.length}
              </span>
              {taken ? (
                <DiffCounts added={diff.added} removed={diff.removed} />
              ) : (
                <span className="counts">left out</span>
              )}
            </label>
            <pre className={`code diff ${taken ? '' : 'not-taken'}`}>
              <DiffLines lines={diff.lines} path={call.description?.locations[0]} />
            </pre>
          </div>
        );
      })}
    </fieldset>
  );
}
