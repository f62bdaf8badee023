import type { ReactNode } from 'react';
import { firstFew } from '../../../core/base/text';
import type { ToolCall } from '../../../core/session/types';
import { selectUndoneCalls } from '../../store/selectors';
import { useAppSelector } from '../../store/store';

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
