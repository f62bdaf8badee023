import type { ReactNode } from 'react';
import { gistOf } from '../../../core/session/selectors';
import { editQueued } from '../../store/composing';
import { selectCanAct } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { askAgent } from '../../store/thunks';
import { IconButton } from '../controls';

/** Messages that were typed during a run and have not reached the model yet. */
export function Queue(): ReactNode {
  const queued = useAppSelector((state) => state.session.queued);
  const running = useAppSelector((state) => state.session.running);
  const disabled = !useAppSelector(selectCanAct);
  if (queued.length === 0) return null;
  return (
    <section className="queue" aria-label="Queued">
      <h2 className="quiet small">Queued for the next {running ? 'step' : 'turn'}</h2>
      <ul>
        {queued.map((message) => (
          <li key={message.id}>
            <span className="ellipsis" title={gistOf(message)}>
              {gistOf(message)}
            </span>
            <IconButton icon="edit" label="Edit" disabled={disabled} action={editQueued(message)} />
            <IconButton
              icon="close"
              label="Remove"
              disabled={disabled}
              action={askAgent({ type: 'withdraw', messageId: message.id })}
            />
          </li>
        ))}
      </ul>
    </section>
  );
}
