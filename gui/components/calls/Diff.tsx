import type { ReactNode } from 'react';
import type { DiffSummary } from '../../../core/session/types';
import { Scrollable } from '../Scrollable';

const SIGNS = { added: '+', removed: '−', context: ' ', gap: '⋯' };

export function Diff({ diff: { lines } }: { diff: DiffSummary }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <Scrollable className="diff">
      {lines.map(({ kind, text }, index) => (
        <span key={index} className={`line-${kind}`}>
          {SIGNS[kind]} {text}
        </span>
      ))}
    </Scrollable>
  );
}
