import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import { selectIsIdle, selectIsWorking } from '../store/selectors';
import { useAppDispatch, useAppSelector } from '../store/store';
import { askAgent, runCommand, stop } from '../store/thunks';
import { Button, Icon, onFirstClick } from './controls';

/** Safari ends a composition before the Enter that confirms it, and marks that key with this code alone. */
const IME_KEY_CODE = 229;

export function Composer(): ReactNode {
  const dispatch = useAppDispatch();
  const working = useAppSelector(selectIsWorking);
  const idle = useAppSelector(selectIsIdle);
  const model = useAppSelector((state) => state.host.model?.label);
  const [text, setText] = useState('');
  const input = useRef<HTMLTextAreaElement>(null);
  const canSend = idle && text.trim() !== '';

  function send(): void {
    if (!canSend) return;
    dispatch(askAgent({ type: 'send', text }));
    setText('');
    input.current?.focus();
  }

  function stopTurn(): void {
    dispatch(stop());
    input.current?.focus();
  }

  function sendOnEnter(event: KeyboardEvent): void {
    const composing = event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE;
    if (event.key !== 'Enter' || event.shiftKey || composing) return;
    event.preventDefault();
    send();
  }

  return (
    <div className="composer">
      <textarea
        ref={input}
        aria-label="Message"
        placeholder="Ask, or describe a change"
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={sendOnEnter}
      />
      <div className="composer-bar">
        <Button
          look="plain"
          aria-label={`Model: ${model ?? 'none'}`}
          title="Pick a model"
          action={runCommand('pickModel')}
        >
          <span className="ellipsis quiet small">{model ?? 'Pick a model'}</span>
          <Icon name="chevron-down" />
        </Button>
        {working ? (
          <button type="button" className="button secondary" onClick={onFirstClick(stopTurn)}>
            <Icon name="debug-stop" />
            Stop
          </button>
        ) : (
          <button type="button" className="button primary" disabled={!canSend} onClick={onFirstClick(send)}>
            <Icon name="send" />
            Send
          </button>
        )}
      </div>
    </div>
  );
}
