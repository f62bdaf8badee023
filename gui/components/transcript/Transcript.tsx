import { memo, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { Virtualizer } from 'virtua';
import type { Entry, Wait } from '../../../core/session/types';
import { describeWait } from '../../../core/session/wording';
import { selectIsWorking, selectRetryable, selectRewindEffect, selectRows } from '../../store/selectors';
import type { Thunk } from '../../store/store';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { askAgent, loadEarlier } from '../../store/thunks';
import { Button, Icon, IconButton } from '../controls';
import { onEscape } from '../keys';
import { EntryView } from './EntryView';
import { useFollowEnd } from './useFollowEnd';
import { Welcome } from './Welcome';

const LOAD_AHEAD_PIXELS = 1200;
const DRAW_AHEAD_PIXELS = 600;

export function Transcript(): ReactNode {
  const sessionId = useAppSelector((state) => state.session.id);
  return <Conversation key={sessionId} />;
}

/** Draws only the rows near the viewport. A delta does not reach it: the streaming row reads the store itself. */
function Conversation(): ReactNode {
  const dispatch = useAppDispatch();
  const rows = useAppSelector(selectRows);
  const turn = useAppSelector((state) => state.session.turn);
  const { earlier, loading, prepended } = useAppSelector((state) => state.paging);
  const viewport = useRef<HTMLElement>(null);
  const { following, resume } = useFollowEnd(viewport, turn);
  const askingId = useAppSelector((state) => state.session.requests?.[0]?.id);
  // Whoever has answered a card wants to see what comes of it, and the next card that asks.
  useEffect(() => (askingId === undefined ? undefined : resume), [askingId, resume]);
  const [focusedId, setFocusedId] = useState<string>();
  // Scrolling away must not take the focus, a half-typed edit or a waiting approval with it.
  const keepMounted = useMemo(
    () => [rows.findLastIndex(({ id }) => id === focusedId), rows.length - 1].filter((index) => index >= 0),
    [rows, focusedId],
  );

  function loadIfNearStart(): void {
    if (earlier === 0 || !viewport.current) return;
    const { scrollTop, scrollHeight, clientHeight } = viewport.current;
    if (following ? scrollHeight <= clientHeight : scrollTop < LOAD_AHEAD_PIXELS) dispatch(loadEarlier());
  }
  useEffect(loadIfNearStart);

  return (
    <div className="transcript-frame">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className="transcript" ref={viewport} aria-label="Conversation" tabIndex={0}>
        <Virtualizer
          data={rows}
          shift={prepended}
          bufferSize={DRAW_AHEAD_PIXELS}
          keepMounted={keepMounted}
          onScroll={loadIfNearStart}
        >
          {({ id, settled }) => <RowView key={id} id={id} settled={settled} onFocus={setFocusedId} />}
        </Virtualizer>
        <div className="row transcript-end">
          {rows.length === 0 && earlier === 0 && <Welcome />}
          <RetryTurn />
          <Activity />
        </div>
      </section>
      {loading && (
        <p className="floating at-start quiet small">
          <Icon name="loading" spin /> Loading earlier messages
        </p>
      )}
      {!following && (
        <div className="floating at-end">
          <IconButton icon="arrow-down" label="Go to the latest" action={resume} />
        </div>
      )}
    </div>
  );
}

interface RowProps {
  id: string;
  settled?: Entry;
  onFocus(id: string): void;
}

/** One component for both kinds of row, so that a reply keeps its state when it joins the history. */
const RowView = memo(function RowView({ id, settled, onFocus }: RowProps): ReactNode {
  const entry = useAppSelector((state) => settled ?? state.session.reply);
  return (
    <div className="row" onFocusCapture={() => onFocus(id)}>
      {entry && <EntryView entry={entry} />}
    </div>
  );
});

/** What Holdfast is waiting for, so that a slow model never looks like a hang. */
function Activity(): ReactNode {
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
      {seconds > 0 &&
        `${wait.kind === 'retry' ? ' in' : ' ·'} ${seconds > 120 ? `${Math.round(seconds / 60)}\u00a0min` : `${seconds}\u00a0s`}`}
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

function RetryTurn(): ReactNode {
  const message = useAppSelector(selectRetryable);
  const hasChanges = useAppSelector((state) => message && selectRewindEffect(state, message.id).hasChanges);
  const [choosingFor, choose] = useState<string>();
  if (!message) return null;
  const retry = (undoFirst: boolean): Thunk =>
    askAgent({ type: 'send', text: message.text, replaces: message.id, undoFirst });
  if (hasChanges && choosingFor === message.id) {
    return (
      <div className="rewind" onKeyDownCapture={onEscape(() => choose(undefined))}>
        <p className="small">This turn has changed files. A retry would make its changes on top of those.</p>
        <div className="buttons">
          <Button autoFocus look="primary" action={retry(true)}>
            Undo them and retry
          </Button>
          <Button action={retry(false)}>Keep them</Button>
          <Button look="link" action={() => choose(undefined)}>
            Cancel
          </Button>
        </div>
      </div>
    );
  }
  return (
    <div className="retry-turn quiet small">
      <Button
        look="plain"
        title="Send your last message again, in place of this answer"
        action={hasChanges ? () => choose(message.id) : retry(false)}
      >
        <Icon name="refresh" />
        Retry this turn
      </Button>
    </div>
  );
}
