import type { ReactNode } from 'react';
import { lastLines } from '../../text/excerpts';

const LINES_SHOWN = 12;

export function Tail({ text }: { text: string }): ReactNode {
  return (
    <pre className="code tail">
      <span>{lastLines(text, LINES_SHOWN)}</span>
    </pre>
  );
}
