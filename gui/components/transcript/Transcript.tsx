import { type ReactNode, useMemo } from 'react';
import type { Entry } from '../../../core/session/types';
import { useAppSelector } from '../../store/store';
import { Activity } from './Activity';
import { EntryView } from './EntryView';
import { RetryTurn } from './RetryTurn';
import { useFollowEnd } from './useFollowEnd';
import { Welcome } from './Welcome';

export function Transcript(): ReactNode {
  const history = useAppSelector((state) => state.session.history);
  const reply = useAppSelector((state) => state.session.reply);
  const turn = useAppSelector((state) => `${state.session.id}/${state.session.turn}`);
  const viewport = useFollowEnd(turn);
  // React skips elements it has seen. One flat list lets the reply keep its state when it joins the history.
  const settled = useMemo(() => history.map(view), [history]);
  const entries = reply ? [...settled, view(reply)] : settled;
  return (
    <section className="transcript" ref={viewport} aria-label="Conversation">
      <div className="entries">
        {entries.length === 0 && <Welcome />}
        {entries}
        <RetryTurn />
        <Activity />
      </div>
    </section>
  );
}

function view(entry: Entry): ReactNode {
  return <EntryView key={entry.id} entry={entry} />;
}
