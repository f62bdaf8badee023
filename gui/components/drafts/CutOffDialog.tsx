import { type ReactNode, useEffect, useState } from 'react';
import { plural } from '../../../core/base/text';
import type { Draft } from '../../../core/salvage/types';
import { selectCanAct, selectResumeBlock } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { askAgent } from '../../store/thunks';
import { Button, FileName, Icon } from '../controls';
import { DraftExcerpt } from './DraftExcerpt';

/** Longer than the gap between two clicks that were meant as one. */
const SETTLE_MS = 500;

/** Asks what becomes of a draft, once the turn has settled. It blocks nothing and takes no focus. */
export function CutOffDialog(): ReactNode {
  const drafts = useAppSelector((state) => state.session.drafts);
  const running = useAppSelector((state) => state.session.running);
  const draft = drafts.at(-1);
  return running || !draft ? null : <Dialog draft={draft} others={drafts.slice(0, -1)} />;
}

function Dialog({ draft, others }: { draft: Draft; others: Draft[] }): ReactNode {
  const [next] = others;
  return (
    <section
      className="cut-off"
      role="alertdialog"
      aria-modal="false"
      aria-labelledby="cut-off-title"
      aria-describedby="cut-off-cause"
    >
      <h2 id="cut-off-title">
        <Icon name="debug-pause" />
        <span>{draft.edit ? 'Edit to ' : 'Draft of '}</span>
        <FileName path={draft.path} />
      </h2>
      <div className="cut-off-body" key={draft.id}>
        <p id="cut-off-cause">
          {draft.reason}{' '}
          <strong>
            {draft.whole ? 'The draft is whole, but nothing has been written.' : 'Nothing has been written.'}
          </strong>
        </p>
        <DraftExcerpt draft={draft} />
      </div>
      <Choices draft={draft} />
      {next && (
        <p className="links quiet small">
          <span>{plural(others.length, 'more draft')} waiting</span>
          <Button look="link" action={askAgent({ type: 'showDraft', draftId: next.id, revision: next.revision })}>
            Show the next
          </Button>
        </p>
      )}
    </section>
  );
}

/** False for a moment after another draft has taken the place of the one shown, so that none is settled unseen. */
function useHasBeenSeen(draftId: string): boolean {
  const [seen, setSeen] = useState(draftId);
  useEffect(() => {
    const timer = setTimeout(() => setSeen(draftId), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [draftId]);
  return seen === draftId;
}

function Choices({ draft }: { draft: Draft }): ReactNode {
  const canAct = useAppSelector(selectCanAct);
  const block = useAppSelector(selectResumeBlock);
  const seen = useHasBeenSeen(draft.id);
  const keepsInPlace = draft.targetHash === null && !draft.edit;
  const choices = [
    {
      type: 'continue',
      label: 'Continue',
      effect: block ?? (draft.whole ? 'Propose it again' : 'Ask for only the rest'),
    },
    { type: 'discard', label: 'Discard', effect: 'Drop the draft' },
    { type: 'keep', label: 'Keep', effect: keepsInPlace ? 'Write it as it is' : 'Save it beside the file' },
  ] as const;
  return (
    <div className="choices">
      {choices.map(({ type, label, effect }) => (
        <div className="choice" key={type}>
          <Button
            look={type === 'continue' ? 'primary' : 'secondary'}
            disabled={!canAct || !seen || (type === 'continue' && block !== undefined)}
            aria-describedby={`effect-of-${type}`}
            action={askAgent({ type, draftId: draft.id, revision: draft.revision })}
          >
            {label}
          </Button>
          <span id={`effect-of-${type}`} className="quiet small">
            {effect}
          </span>
        </div>
      ))}
    </div>
  );
}
