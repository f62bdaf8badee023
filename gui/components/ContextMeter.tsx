import { type CSSProperties, type ReactNode, useEffect, useRef, useState } from 'react';
import type { Limit, Meter } from '../../core/session/types';
import { describeCost } from '../../core/session/wording';
import { selectIsIdle } from '../store/selectors';
import { useAppDispatch, useAppSelector } from '../store/store';
import { askAgent } from '../store/thunks';

const PARTS: [keyof Meter['parts'], string][] = [
  ['prompt', 'Prompt, instructions and skills'],
  ['tools', 'Tool definitions'],
  ['summary', 'Summary'],
  ['messages', 'Your messages and attachments'],
  ['replies', 'Replies and calls'],
  ['results', 'Results of calls'],
];

/** How full the window is. A click shows what fills it. */
export function ContextMeter(): ReactNode {
  const meter = useAppSelector(({ session }) => session.meter);
  const cost = useAppSelector(({ session }) => session.spent.cost);
  const [open, setOpen] = useState(false);
  useMeasureOnSwitch(meter !== undefined);
  if (!meter) return null;
  const { tokens, window, estimated } = meter;
  const percent = Math.min(100, Math.round((tokens / window.tokens) * 100));
  return (
    <>
      <button
        type="button"
        className="meter button plain quiet small"
        title="What fills the context window"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <span
          className="ring"
          role="img"
          aria-label={`Context ${percent}% full`}
          style={{ '--full': `${percent}%` } as CSSProperties}
        />
        {estimated && 'about '}
        {short(tokens)} / {short(window.tokens)}
        {isAssumed(window) && <span className="if-room"> assumed</span>}
        {cost > 0 && ` · ${describeCost(cost)}`}
      </button>
      {open && <Breakdown meter={meter} />}
    </>
  );
}

function useMeasureOnSwitch(hasMeter: boolean): void {
  const dispatch = useAppDispatch();
  const idle = useAppSelector(selectIsIdle);
  const id = useAppSelector(({ session }) => session.id);
  const variant = useAppSelector(({ session }) => session.inForce?.model?.variant);
  const measured = useRef({ id, variant });
  useEffect(() => {
    const last = measured.current;
    if (last.id === id && last.variant && !idle) return;
    measured.current = { id, variant };
    if (hasMeter && last.id === id && variant && variant !== last.variant) dispatch(askAgent({ type: 'measure' }));
  }, [dispatch, idle, hasMeter, id, variant]);
}

function Breakdown({ meter: { parts, tokens, window, estimated, instructions } }: { meter: Meter }): ReactNode {
  const spent = useAppSelector(({ session }) => session.spent);
  const bytes = PARTS.reduce((sum, [part]) => sum + parts[part], 0);
  return (
    <section className="breakdown small" aria-label="What fills the context window">
      <dl>
        {PARTS.filter(([part]) => parts[part] > 0).map(([part, label]) => (
          <div key={part}>
            <dt>{label}</dt>
            <dd>{short(Math.round((tokens * parts[part]) / bytes))}</dd>
          </div>
        ))}
      </dl>
      <p>Instructions in force: {instructions.join(', ') || 'none'}.</p>
      <p className="quiet">
        {estimated ? 'These token counts are estimates.' : 'The server counted the total. The parts are estimates.'}
        {isAssumed(window) && ' The server does not tell its window, so set contextLength in holdfast.models.'}
        {spent.input > 0 && ` All requests so far: ${short(spent.input)} in, ${short(spent.output)} out.`}
      </p>
    </section>
  );
}

function isAssumed({ source }: Limit): boolean {
  return source === 'assumed' || source === 'guessed';
}

function short(tokens: number): string {
  if (tokens >= 1e6) return `${Number((tokens / 1e6).toFixed(1))}M`;
  return tokens < 1e3 ? String(tokens) : `${Number((tokens / 1e3).toFixed(tokens < 1e4 ? 1 : 0))}k`;
}
