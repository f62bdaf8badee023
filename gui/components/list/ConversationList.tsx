import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { plural } from '../../../core/base/text';
import { listActions, type Row, selectListRows } from '../../store/listSlice';
import { type Thunk, useAppDispatch, useAppSelector } from '../../store/store';
import { askEditor, askForList, focusComposer } from '../../store/thunks';
import { Button, Icon, IconButton } from '../controls';
import { InlineEditor } from '../InlineEditor';
import { plainKey } from '../keys';
import { Question } from '../requests';

const SHOWN_AT_ONCE = 100;

/** Arrow keys move between the search box and the rows. Only one row is in the tab order, so Tab leaves a long list. */
export function ConversationList(): ReactNode {
  const dispatch = useAppDispatch();
  const { search, answer, changes, focusRequests } = useAppSelector((state) => state.list);
  const all = useAppSelector(selectListRows) ?? [];
  const [shown, setShown] = useState(SHOWN_AT_ONCE);
  const rows = all.slice(0, shown);
  const searchBox = useRef<HTMLInputElement>(null);
  const [activeId, setActiveId] = useState<string>();
  const active = rows.find(({ id }) => id === activeId) ?? rows[0];

  useEffect(() => dispatch(askForList(search)), [dispatch, search, changes]);
  useEffect(() => {
    if (focusRequests > 0) searchBox.current?.focus();
  }, [focusRequests]);

  function moveTo(index: number): void {
    const row = rows[Math.min(index, rows.length - 1)];
    (row ? document.getElementById(rowButtonId(row.id)) : searchBox.current)?.focus();
  }

  function onSearchKey(event: KeyboardEvent): void {
    const key = plainKey(event);
    if (key === 'ArrowDown') moveTo(0);
    else if (key === 'Enter' && rows[0] && answer?.search === search) dispatch(openConversation(rows[0].id));
    else return;
    event.preventDefault();
  }

  return (
    <section className="conversations" aria-labelledby="conversations-title">
      <header>
        <IconButton icon="arrow-left" label="Back to the conversation" action={focusComposer()} />
        <h1 id="conversations-title">Conversations</h1>
      </header>
      <Question covered />
      <input
        ref={searchBox}
        type="search"
        aria-label="Search conversations"
        placeholder="Search titles and messages"
        value={search}
        onChange={(event) => dispatch(listActions.searched(event.target.value))}
        onKeyDown={onSearchKey}
      />
      <p className="quiet small" role="status">
        {answer ? describeCount(all.length, answer.search) : 'Loading'}
      </p>
      <ul>
        {rows.map((row, index) => (
          <ConversationRow
            key={row.id}
            row={row}
            isActive={row === active}
            onFocus={() => setActiveId(row.id)}
            move={{
              ArrowUp: () => moveTo(index - 1),
              ArrowDown: () => moveTo(index + 1),
              Home: () => moveTo(0),
              End: () => moveTo(rows.length - 1),
            }}
          />
        ))}
      </ul>
      {all.length > shown && <Button action={() => setShown(shown * 2)}>Show older ones</Button>}
    </section>
  );
}

function describeCount(count: number, search: string): string {
  if (count > 0) return plural(count, 'conversation');
  return search.trim() ? 'No conversation has these words.' : 'No conversations yet.';
}

const STATUSES = {
  running: { label: 'Running', icon: 'loading' },
  needsYou: { label: 'Needs you', icon: 'bell-dot' },
  draftWaiting: { label: 'Draft waiting', icon: 'debug-pause' },
  failed: { label: 'Failed', icon: 'error' },
  unsent: { label: 'Not sent yet', icon: 'edit' },
};

const rowButtonId = (sessionId: string): string => `conversation-${sessionId}`;

function openConversation(sessionId: string): Thunk {
  return (dispatch) => {
    dispatch(askEditor({ type: 'show' }, sessionId));
    dispatch(focusComposer());
  };
}

interface Props {
  row: Row;
  isActive: boolean;
  onFocus(): void;
  /** What the keys that leave this row do. */
  move: Record<string, () => void>;
}

function ConversationRow({ row, isActive, onFocus, move }: Props): ReactNode {
  const dispatch = useAppDispatch();
  const isShown = useAppSelector((state) => state.host.sessionId === row.id);
  const [renaming, setRenaming] = useState(false);
  const canRename = row.status !== 'unsent';
  const remove = askEditor({ type: 'delete', title: row.title }, row.id);

  function endRenaming(): void {
    // The row's button can take the focus only once it is drawn again.
    flushSync(() => setRenaming(false));
    document.getElementById(rowButtonId(row.id))?.focus();
  }

  function rename(typed: string): void {
    dispatch(askEditor({ type: 'rename', title: typed.trim().replace(/\s+/g, ' ') }, row.id));
    endRenaming();
  }

  function onKeyDown(event: KeyboardEvent): void {
    const keys: Props['move'] = { ...move, F2: () => setRenaming(canRename), Delete: () => dispatch(remove) };
    const act = keys[plainKey(event) ?? ''];
    if (!act) return;
    event.preventDefault();
    // The editor would also act on the key, in the file that it shows.
    event.stopPropagation();
    act();
  }

  if (renaming) {
    return (
      <li className="renaming">
        <InlineEditor
          label="New name"
          initial={row.title}
          selected
          submitLabel="Rename"
          onSubmit={rename}
          onCancel={endRenaming}
        />
      </li>
    );
  }
  const shared = { tabIndex: isActive ? 0 : -1, onFocus, onKeyDown };
  return (
    <li className={isShown ? 'shown' : undefined}>
      <Button
        {...shared}
        look="plain"
        id={rowButtonId(row.id)}
        aria-current={isShown}
        action={openConversation(row.id)}
      >
        <span className="ellipsis" title={row.title}>
          {row.title}
        </span>
        {row.match && <span className="ellipsis small">…{row.match}…</span>}
        <Facts row={row} />
      </Button>
      {canRename && (
        <IconButton
          {...shared}
          icon="edit"
          label={`Rename ${row.title}`}
          title="Rename (F2)"
          action={() => setRenaming(true)}
        />
      )}
      <IconButton {...shared} icon="trash" label={`Delete ${row.title}`} title="Delete (Del)" action={remove} />
    </li>
  );
}

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });

/** Only one of the two fits beside the state in a narrow sidebar. */
function timeOrDate(moment: number): string {
  const date = DATE.format(moment);
  return date === DATE.format(Date.now()) ? TIME.format(moment) : date;
}

function Facts({ row: { status, modified } }: { row: Row }): ReactNode {
  return (
    <span className="facts small">
      {status !== 'idle' && (
        <span className={`state ${status}`}>
          <Icon name={STATUSES[status].icon} spin={status === 'running'} />
          {STATUSES[status].label}
        </span>
      )}
      {modified !== undefined && <span className="ellipsis when">{timeOrDate(modified)}</span>}
    </span>
  );
}
