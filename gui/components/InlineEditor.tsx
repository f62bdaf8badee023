import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { Button } from './controls';
import { onEscape, plainKey } from './keys';

interface Props {
  label: string;
  initial?: string;
  /** The initial text starts out selected, so that typing replaces it. */
  selected?: boolean;
  hint?: string;
  submitLabel: string;
  disabled?: boolean;
  /** Something else goes with the text, so it may be left out. */
  optional?: boolean;
  /** Shown between the text and the buttons. */
  children?: ReactNode;
  onSubmit(text: string): void;
  onCancel(): void;
}

function focusAtEnd(box: HTMLTextAreaElement | null): void {
  box?.focus();
  box?.setSelectionRange(box.value.length, box.value.length);
}

function focusAndSelect(box: HTMLTextAreaElement | null): void {
  box?.focus();
  box?.select();
}

/** A text box that the user opened in place. Enter submits and Escape cancels. */
export function InlineEditor(props: Props): ReactNode {
  const { label, initial = '', selected, hint, submitLabel, disabled, optional, children, onSubmit, onCancel } = props;
  const [text, setText] = useState(initial);
  const canSubmit = !disabled && (optional || text.trim() !== '');

  function onKeyDown(event: KeyboardEvent): void {
    if (plainKey(event) !== 'Enter') return;
    event.preventDefault();
    if (canSubmit) onSubmit(text);
  }

  return (
    <div className="inline-editor" onKeyDownCapture={onEscape(onCancel)}>
      <textarea
        ref={selected ? focusAndSelect : focusAtEnd}
        aria-label={label}
        placeholder={label}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      {children}
      {hint && <p className="quiet small">{hint}</p>}
      <div className="buttons">
        <Button look="primary" disabled={!canSubmit} action={() => onSubmit(text)}>
          {submitLabel}
        </Button>
        <Button action={onCancel}>Cancel</Button>
      </div>
    </div>
  );
}
