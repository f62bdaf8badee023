import type { ReactNode } from 'react';
import { parseArgs } from '../../../core/session/parseArgs';
import type { DiffLine, DiffSummary } from '../../../core/session/types';
import { lastLines, revealHidden } from '../../text/excerpts';
import { Scrollable } from '../controls';

/** All of a call's arguments by name, with text as text instead of escaped JSON. */
export function Arguments({ args }: { args: string }): ReactNode {
  const parsed = parseArgs(args);
  if (!parsed.ok) return <pre className="code whole">{revealHidden(args)}</pre>;
  const fields = Object.entries(parsed.args);
  if (fields.length === 0) return null;
  return (
    <dl className="code arguments">
      {fields.map(([name, value]) => (
        <div key={name}>
          <dt className="quiet small">{revealHidden(name)}</dt>
          <dd>
            <pre>{revealHidden(typeof value === 'string' ? value : JSON.stringify(value, null, 2))}</pre>
          </dd>
        </div>
      ))}
    </dl>
  );
}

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

const LINES_SHOWN = 12;

export function Tail({ text }: { text: string }): ReactNode {
  return (
    <pre className="code tail">
      <span>{lastLines(text, LINES_SHOWN)}</span>
    </pre>
  );
}
