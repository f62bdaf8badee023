import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { plural } from '../../../core/base/text';
import { listActions, selectListRows } from '../../store/listSlice';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { askForList, focusComposer } from '../../store/thunks';
import { Button, IconButton } from '../controls';
import { plainKey } from '../keys';
import { ConversationRow, openConversation, rowButtonId } from './ConversationRow';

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
