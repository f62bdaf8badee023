import { memo, type ReactNode, useState } from 'react';
import { parseArgs } from '../../../core/session/parseArgs';
import type { DiffLine, DiffSummary } from '../../../core/session/types';
import { lastLines, revealHidden } from '../../text/excerpts';
import { highlight } from '../../text/highlight';
import { Button } from '../controls';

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
const DIFF_LINES_AT_FIRST = 10;

interface DiffProps {
  /** Its ending picks the colours. */
  path?: string;
}

/** A long diff says where it is cut, in place of scrolling. */
export function Diff({ diff: { lines }, path, whole }: DiffProps & { diff: DiffSummary; whole?: boolean }): ReactNode {
  const [unfolded, unfold] = useState(whole);
  const isCut = !unfolded && lines.length > DIFF_LINES_AT_FIRST + 2;
  if (lines.length === 0) return null;
  return (
    <pre className="code diff">
      <DiffLines lines={isCut ? lines.slice(0, DIFF_LINES_AT_FIRST) : lines} path={path} />
      {isCut && (
        <span className="line-gap">
          <Button look="link" action={() => unfold(true)}>
            Show more lines
          </Button>
        </span>
      )}
    </pre>
  );
}

export const DiffLines = memo(function DiffLines({ lines, path = '' }: DiffProps & { lines: DiffLine[] }): ReactNode {
  const language = path.slice(path.lastIndexOf('.') + 1).toLowerCase();
  const width = String(Math.max(...lines.map(({ line = 0 }) => line))).length;
  return lines.map(({ kind, text, line }, index) => (
    <span key={index} className={`line-${kind}`}>
      <span className="gutter">{`${String(line ?? '').padStart(width)} ${SIGNS[kind]}`}</span>
      <span>{kind === 'gap' ? text : highlight(text, language)}</span>
    </span>
  ));
});

const LINES_SHOWN = 12;

export function Tail({ text }: { text: string }): ReactNode {
  return (
    <pre className="code tail">
      <span>{lastLines(text, LINES_SHOWN)}</span>
    </pre>
  );
}
