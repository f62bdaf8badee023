import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Row } from '../../store/listSlice';
import { type Thunk, useAppDispatch, useAppSelector } from '../../store/store';
import { askEditor, focusComposer } from '../../store/thunks';
import { Button, Icon, IconButton } from '../controls';
import { InlineEditor } from '../InlineEditor';
import { plainKey } from '../keys';

const STATUSES = {
  running: { label: 'Running', icon: 'loading' },
  needsYou: { label: 'Needs you', icon: 'bell-dot' },
  draftWaiting: { label: 'Draft waiting', icon: 'debug-pause' },
  unsent: { label: 'Not sent yet', icon: 'edit' },
};

export const rowButtonId = (sessionId: string): string => `conversation-${sessionId}`;

export function openConversation(sessionId: string): Thunk {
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

export function ConversationRow({ row, isActive, onFocus, move }: Props): ReactNode {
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
