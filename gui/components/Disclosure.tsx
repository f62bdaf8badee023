import { type ReactNode, useState } from 'react';
import { Icon } from './controls';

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
