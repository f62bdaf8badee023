import type { ReactNode } from 'react';
import { isLeftOut } from '../../../core/session/revision';
import type { Hunk, ToolCall } from '../../../core/session/types';
import { selectCanAct } from '../../store/selectors';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { askAgent } from '../../store/thunks';
import { DiffCounts } from '../controls';
import { DiffLines } from './Diff';

/** A proposal in parts, each of which can be left out. */
export function Hunks({ call, hunks }: { call: ToolCall; hunks: Hunk[] }): ReactNode {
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
              <DiffLines lines={diff.lines} />
            </pre>
          </div>
        );
      })}
    </fieldset>
  );
}
