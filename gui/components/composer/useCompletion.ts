import { type KeyboardEvent, type RefObject, useEffect, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Completion } from '../../../core/protocol/completions';
import { composerActions } from '../../store/composerSlice';
import { complete } from '../../store/composing';
import { selectCompletions } from '../../store/selectors';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { replaceWord, type Word, wordAt } from '../../text/words';
import { plainKey } from '../keys';

export interface Completing {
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
export function useCompletion(input: RefObject<HTMLTextAreaElement | null>): Completing {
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
