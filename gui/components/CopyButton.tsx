import { type ReactNode, useEffect, useState } from 'react';
import type { Thunk } from '../store/store';
import { askEditor } from '../store/thunks';
import { IconButton } from './controls';

const TICK_MS = 1200;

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
