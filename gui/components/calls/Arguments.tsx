import type { ReactNode } from 'react';
import { parseArgs } from '../../../core/session/parseArgs';
import { revealHidden } from '../../text/excerpts';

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
