import type { ReactNode } from 'react';
import { selectRetryable } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { askAgent } from '../../store/thunks';
import { Button, Icon } from '../controls';

export function RetryTurn(): ReactNode {
  const message = useAppSelector(selectRetryable);
  if (!message) return null;
  return (
    <div className="retry-turn quiet small">
      <Button
        look="plain"
        title="Send your last message again, in place of this answer. Files stay as they are."
        action={askAgent({ type: 'send', text: message.text, replaces: message.id })}
      >
        <Icon name="refresh" />
        Retry this turn
      </Button>
    </div>
  );
}
