import { type ReactNode, useEffect, useState } from 'react';
import type { Wait } from '../../../core/session/types';
import { selectIsWorking } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { Icon } from '../controls';

/** What Holdfast is waiting for, so that a slow model never looks like a hang. */
export function Activity(): ReactNode {
  const starting = useAppSelector((state) => state.host.agent.state === 'starting');
  const wait = useAppSelector((state) => (selectIsWorking(state) ? state.session.wait : undefined));
  return (
    <div className="activity quiet" role="status">
      {(starting || wait) && <Icon name="loading" spin />}
      {starting ? 'Starting the agent…' : wait && <Waiting wait={wait} />}
    </div>
  );
}

function Waiting({ wait }: { wait: Wait }): ReactNode {
  const now = useClock();
  const seconds = wait.kind === 'retry' ? Math.ceil((wait.until - now) / 1000) : Math.floor((now - wait.since) / 1000);
  return (
    <span>
      {describe(wait)}
      {/* Hidden from screen readers, which would announce every tick. */}
      {seconds > 0 && <span aria-hidden="true">{`${wait.kind === 'retry' ? ' in' : ' ·'} ${seconds}\u00a0s`}</span>}
    </span>
  );
}

function describe(wait: Wait): string {
  switch (wait.kind) {
    case 'firstToken':
      return 'Waiting for the model';
    case 'stalled':
      return 'The model has gone quiet';
    case 'compacting':
      return 'Summarising the conversation to make room';
    case 'retry':
      return `${wait.reason} Trying again`;
  }
}

function useClock(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, []);
  return now;
}
