import { type KeyboardEvent, type ReactNode, type RefObject, useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Completion } from '../../../core/protocol/composer';
import { composerActions } from '../../store/composerSlice';
import { selectCompletions, selectIsWorking } from '../../store/selectors';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { complete, sendUnsent } from '../../store/thunks';
import { replaceWord, type Word, wordAt } from '../../text/words';
import { Icon } from '../controls';
import { plainKey } from '../keys';
import { attachImages } from './images';

export function MessageBox(): ReactNode {
  const input = useRef<HTMLTextAreaElement>(null);
  const dispatch = useAppDispatch();
  const text = useAppSelector((state) => state.composer.unsent.text);
  const focusRequests = useAppSelector((state) => state.composer.focusRequests);
  const working = useAppSelector(selectIsWorking);
  const completing = useCompletion(input);
  const listing = completing.items.length > 0;

  useEffect(() => {
    if (focusRequests > 0) input.current?.focus();
  }, [focusRequests]);

  function onKeyDown(event: KeyboardEvent): void {
    if (completing.takeKey(event)) event.preventDefault();
    else if (plainKey(event) === 'Enter') {
      event.preventDefault();
      completing.close();
      dispatch(sendUnsent());
    }
  }

  return (
    <>
      <CompletionList {...completing} />
      <textarea
        ref={input}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={listing ? LIST_ID : undefined}
        aria-activedescendant={listing ? optionId(completing.active) : undefined}
        placeholder={working ? 'Add to the next step' : 'Ask, @ to mention, / for more'}
        value={text}
        onChange={(event) => {
          dispatch(composerActions.typed(event.target.value));
          completing.follow();
        }}
        onSelect={completing.follow}
        onBlur={completing.close}
        onKeyDown={onKeyDown}
        onPaste={({ clipboardData }) => dispatch(attachImages([...clipboardData.files]))}
      />
    </>
  );
}

const LIST_ID = 'completions';
const optionId = (index: number): string => `completion-${index}`;

const reveal = (option: HTMLElement | null): void => void option?.scrollIntoView({ block: 'nearest' });

/** Focus stays in the text box, which works the list with the keyboard. */
function CompletionList({ items, active, choose }: Completing): ReactNode {
  if (items.length === 0) return null;
  return (
    <div id={LIST_ID} className="completions" role="listbox" aria-label="Suggestions">
      {items.map((item, index) => (
        <button
          key={item.insert}
          id={optionId(index)}
          ref={index === active ? reveal : undefined}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          title={item.insert}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => choose(item)}
        >
          <Icon name={item.icon} />
          <span className="ellipsis">
            {item.label} <span className="detail small">{item.detail}</span>
          </span>
        </button>
      ))}
    </div>
  );
}

interface Completing {
  items: Completion[];
  active: number;
  choose(item: Completion): void;
  /** Looks again at the word at the caret. */
  follow(): void;
  close(): void;
  /** Returns whether the list took the key. */
  takeKey(event: KeyboardEvent): boolean;
}

/** Completes the mention or command at the caret of `input`. */
function useCompletion(input: RefObject<HTMLTextAreaElement | null>): Completing {
  const dispatch = useAppDispatch();
  const items = useAppSelector(selectCompletions);
  const [word, setWord] = useState<Word>();
  const [highlighted, setHighlighted] = useState<string>();
  const active = Math.max(
    0,
    items.findIndex(({ insert }) => insert === highlighted),
  );
  const typed = word?.typed;

  useEffect(() => {
    setHighlighted(undefined);
    dispatch(complete(typed));
  }, [dispatch, typed]);

  function follow(): void {
    const box = input.current;
    setWord(box && box.selectionStart === box.selectionEnd ? wordAt(box.value, box.selectionStart) : undefined);
  }

  function choose({ insert }: Completion): void {
    const box = input.current;
    if (!box || !word) return;
    const { text, caret } = replaceWord(box.value, word, insert);
    // The caret can be placed only once the new text is drawn.
    flushSync(() => dispatch(composerActions.typed(text)));
    box.setSelectionRange(caret, caret);
    follow();
  }

  function takeKey(event: KeyboardEvent): boolean {
    const key = plainKey(event);
    const item = items[active];
    if (!item) return false;
    const move = (by: number): void => setHighlighted(items.at((active + by) % items.length)?.insert);
    if (key === 'ArrowDown') move(1);
    else if (key === 'ArrowUp') move(-1);
    else if (key === 'Escape') dispatch(complete(undefined));
    // With nothing left to complete, Enter sends.
    else if (key === 'Tab' || (key === 'Enter' && item.insert !== typed)) choose(item);
    else return false;
    return true;
  }

  return { items, active, choose, follow, close: () => setWord(undefined), takeKey };
}
