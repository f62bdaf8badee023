import { type ReactNode, useEffect, useState } from 'react';
import type { Wait } from '../../../core/session/types';
import { describeWait } from '../../../core/session/wording';
import { selectIsWorking } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { Icon } from '../controls';

/** What Holdfast is waiting for, so that a slow model never looks like a hang. */
export function Activity(): ReactNode {
  const starting = useAppSelector((state) => state.host.agent.state === 'starting');
  const wait = useAppSelector((state) => (selectIsWorking(state) ? state.session.wait : undefined));
  return (
    <div className="activity quiet">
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
      {describeWait(wait)}
      {seconds > 0 && `${wait.kind === 'retry' ? ' in' : ' ·'} ${seconds}\u00a0s`}
    </span>
  );
}

function useClock(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, []);
  return now;
}
