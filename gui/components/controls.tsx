import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { type Thunk, useAppDispatch } from '../store/store';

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

/** A narrow sidebar cuts the folder before the name. */
export function FileName({ path }: { path: string }): ReactNode {
  const nameStart = Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1;
  return (
    <span className="file-name" title={path}>
      <span className="ellipsis quiet">{path.slice(0, nameStart)}</span>
      <span className="ellipsis">{path.slice(nameStart)}</span>
    </span>
  );
}
