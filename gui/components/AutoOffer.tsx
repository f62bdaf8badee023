import type { ReactNode } from 'react';
import { type State, useAppSelector } from '../store/store';
import { askEditor } from '../store/thunks';
import { Button } from './controls';

export const ABOUT_AUTO = 'In Auto mode, edits and sandboxed commands run without asking, and you can undo them.';

export function selectOffersAuto({ host }: State): boolean {
  return host.offersAuto && host.trusted && host.mode === 'ask';
}

/** Shown in an empty conversation until the user has chosen. */
export function AutoOffer(): ReactNode {
  if (!useAppSelector(selectOffersAuto)) return null;
  return (
    <section className="auto-offer" aria-label="Auto mode">
      <p className="small">{ABOUT_AUTO}</p>
      <div>
        <Button action={askEditor({ type: 'setUsualMode', mode: 'auto' })}>Use Auto</Button>
        <Button action={askEditor({ type: 'setUsualMode', mode: 'ask' })}>Ask me first</Button>
      </div>
    </section>
  );
}
