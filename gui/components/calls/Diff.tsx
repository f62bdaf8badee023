import type { ReactNode } from 'react';
import type { DiffLine, DiffSummary } from '../../../core/session/types';
import { Scrollable } from '../Scrollable';

const SIGNS = { added: '+', removed: '−', context: ' ', gap: '⋯' };

export function Diff({ diff: { lines } }: { diff: DiffSummary }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <Scrollable className="diff">
      <DiffLines lines={lines} />
    </Scrollable>
  );
}

export function DiffLines({ lines }: { lines: DiffLine[] }): ReactNode {
  return lines.map(({ kind, text }, index) => (
    <span key={index} className={`line-${kind}`}>
      {SIGNS[kind]} {text}
    </span>
  ));
}
