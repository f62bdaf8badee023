import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { useEffect, useState } from 'react';
import type { Note } from '../../core/session/types';
import { type Thunk, useAppDispatch } from '../store/store';
import { askEditor } from '../store/thunks';

const TICK_MS = 1200;

export function Icon({ name, spin }: { name: string; spin?: boolean }): ReactNode {
  return <span className={`codicon codicon-${name}${spin ? ' codicon-modifier-spin' : ''}`} aria-hidden="true" />;
}

/** The second half of a double click would land on what took the button's place: the next draft's Discard, say. */
function onFirstClick(handle: () => void): (event: MouseEvent) => void {
  return (event) => {
    if (event.detail <= 1) handle();
  };
}

interface ButtonProps extends Omit<ComponentProps<'button'>, 'onClick' | 'className'> {
  look?: 'primary' | 'secondary' | 'link' | 'plain';
  action: Thunk;
}

/** A button that dispatches `action`. */
export function Button({ look = 'secondary', action, ...rest }: ButtonProps): ReactNode {
  const dispatch = useAppDispatch();
  return <button type="button" className={`button ${look}`} onClick={onFirstClick(() => dispatch(action))} {...rest} />;
}

/** Submits its form, but not on the second half of the double click that opened the form. */
export function SubmitButton({ children }: { children: ReactNode }): ReactNode {
  return (
    <button type="submit" className="button primary" onClick={(event) => event.detail > 1 && event.preventDefault()}>
      {children}
    </button>
  );
}

export function IconButton({ icon, label, ...rest }: ButtonProps & { icon: string; label: string }): ReactNode {
  return (
    <Button look="plain" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </Button>
  );
}

export function DiffCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="counts">
      {added > 0 && <span className="added">+{added}</span>}
      {removed > 0 && <span className="removed">−{removed}</span>}
    </span>
  );
}

/** A name that is cut in its middle, since its end tells a file's kind or a model's size. */
export function LongName({ name, kept = 8 }: { name: string; kept?: number }): ReactNode {
  const letters = [...name];
  if (letters.length <= kept + 4) return <span className="long-name">{name}</span>;
  return (
    <span className="long-name">
      <span className="ellipsis">{letters.slice(0, -kept).join('')}</span>
      <span>{letters.slice(-kept).join('')}</span>
    </span>
  );
}

/** A narrow sidebar cuts the folder before the name. */
export function FileName({ path }: { path: string }): ReactNode {
  const nameStart = Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1;
  return (
    <span className="file-name" title={path}>
      <span className="ellipsis quiet">{path.slice(0, nameStart)}</span>
      <LongName name={path.slice(nameStart)} />
    </span>
  );
}

/** Copies `text`, and wears a tick for a moment. */
export function CopyButton({ label, text }: { label: string; text: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), TICK_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  const copy: Thunk = (dispatch) => {
    dispatch(askEditor({ type: 'copy', text }));
    setCopied(true);
  };
  return <IconButton icon={copied ? 'check' : 'copy'} label={label} action={copy} />;
}

/** A line that unfolds. What it hides is not drawn until then. */
export function Disclosure({ label, children }: { label: ReactNode; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="disclosure" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        {label}
      </button>
      {open && children}
    </>
  );
}

type NoticeProps = { tone: Note['tone']; text: string; children?: ReactNode };

/** Something that Holdfast itself says, with the next step if there is one. */
export function Notice({ tone, text, children }: NoticeProps): ReactNode {
  return (
    <div className={`notice ${tone}`}>
      <Icon name={tone} />
      <div className="notice-body">
        <p>{text}</p>
        {children}
      </div>
    </div>
  );
}

/** Code that may overflow its box. It takes focus, so that the keyboard can scroll it. */
export function Scrollable({ className = '', children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
    <pre className={`code ${className}`} tabIndex={0}>
      {children}
    </pre>
  );
}
