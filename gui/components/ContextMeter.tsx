import type { CSSProperties, ReactNode } from 'react';
import { plural } from '../../core/base/text';
import { selectLatestMeasured } from '../store/selectors';
import { useAppSelector } from '../store/store';

/** How full the window is, by the server's own count for the latest reply. */
export function ContextMeter(): ReactNode {
  const latest = useAppSelector(selectLatestMeasured);
  const spent = useAppSelector(({ session }) => session.spent);
  if (!latest?.usage || !latest.window) return null;
  const used = latest.usage.input + latest.usage.output;
  const { tokens, source } = latest.window;
  const assumed = source === 'assumed';
  const percent = Math.min(100, Math.round((used / tokens) * 100));
  const details = [
    `${plural(used, 'token')} in ${assumed ? 'an assumed' : 'a'} window of ${short(tokens)}.`,
    `This conversation: ${short(spent.input)} in, ${short(spent.output)} out.`,
    assumed ? 'The server does not tell its window. Set contextLength in holdfast.models.' : '',
  ];
  return (
    <span className="meter quiet small" title={details.join('\n').trim()}>
      <span
        className="ring"
        role="img"
        aria-label={`Context ${percent}% full`}
        style={{ '--full': `${percent}%` } as CSSProperties}
      />
      {short(used)} / {short(tokens)}
      {assumed && ' assumed'}
      {spent.cost > 0 && ` · $${spent.cost.toFixed(spent.cost < 0.1 ? 3 : 2)}`}
    </span>
  );
}

function short(tokens: number): string {
  if (tokens >= 1e6) return `${Number((tokens / 1e6).toFixed(1))}M`;
  return tokens < 1e3 ? String(tokens) : `${Number((tokens / 1e3).toFixed(tokens < 1e4 ? 1 : 0))}k`;
}
