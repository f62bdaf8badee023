// What a note about a draft still lets the user do.
import type { ReactNode } from 'react';
import { isStillKept } from '../../../core/session/selectors';
import { selectIsIdle } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { askAgent } from '../../store/thunks';
import { Button } from '../controls';

export function ContinueKept({ file }: { file: string }): ReactNode {
  const stands = useAppSelector((state) => selectIsIdle(state) && isStillKept(state.session, file));
  if (!stands) return null;
  return (
    <div className="buttons">
      <Button action={askAgent({ type: 'continueKept', file })}>Continue writing</Button>
    </div>
  );
}

export function UndoDiscard({ draftId }: { draftId: string }): ReactNode {
  const stands = useAppSelector(
    (state) => selectIsIdle(state) && state.session.discarded?.some(({ id }) => id === draftId),
  );
  if (!stands) return null;
  return (
    <div className="buttons">
      <Button action={askAgent({ type: 'undoDiscard', draftId })}>Bring it back</Button>
    </div>
  );
}
