import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react';
import { composerActions } from '../../store/composerSlice';
import { sendUnsent } from '../../store/composing';
import { selectIsWorking } from '../../store/selectors';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { plainKey } from '../keys';
import { CompletionList, LIST_ID, optionId } from './CompletionList';
import { attachImages } from './images';
import { useCompletion } from './useCompletion';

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
