import { memo, type ReactNode } from 'react';
import { describeSize, plural } from '../../core/base/text';
import type { Draft } from '../../core/salvage/types';
import { selectCanAct, selectResumeBlock } from '../store/selectors';
import { useAppSelector } from '../store/store';
import { askAgent, askEditor } from '../store/thunks';
import { lastLines } from '../text/excerpts';
import { Button, Icon } from './controls';

const LINES_SHOWN = 4;

/** Asks what becomes of the newest draft, once the turn has settled. It blocks nothing and takes no focus. */
export function CutOffDialog(): ReactNode {
  const drafts = useAppSelector((state) => state.session.drafts);
  const running = useAppSelector((state) => state.session.running);
  const draft = drafts.at(-1);
  if (running || !draft) return null;
  return (
    <section
      key={draft.id}
      className="cut-off"
      role="alertdialog"
      aria-modal="false"
      aria-labelledby="cut-off-title"
      aria-describedby="cut-off-cause"
    >
      <h2 id="cut-off-title">
        <Icon name="debug-pause" />
        <span>
          {draft.edit ? 'Draft of an edit to ' : 'Draft of '}
          {draft.path}
        </span>
      </h2>
      <p id="cut-off-cause">
        {draft.reason} <strong>Nothing has been written.</strong>
      </p>
      <Recovered draft={draft} />
      <Choices draft={draft} />
      {drafts.length > 1 && <p className="quiet small">{plural(drafts.length - 1, 'more draft')} waiting</p>}
    </section>
  );
}

/** Memoised, since counting a large draft's lines takes a moment. */
const Recovered = memo(function Recovered({ draft }: { draft: Draft }): ReactNode {
  const source = { draftId: draft.id };
  return (
    <figure className="excerpt">
      <pre className="code tail">
        <span>
          {lastLines(draft.text, LINES_SHOWN).replace(/^\s*\n/, '')}
          <span className="cut-mark" />
        </span>
      </pre>
      <figcaption>
        <span>{describeSize(draft.text)}</span>
        <span className="links">
          <Button look="link" action={askEditor({ type: 'showText', source })}>
            Open full draft
          </Button>
          <Button look="link" action={askEditor({ type: 'saveAs', source })}>
            Save as…
          </Button>
        </span>
      </figcaption>
    </figure>
  );
});

function Choices({ draft }: { draft: Draft }): ReactNode {
  const canAct = useAppSelector(selectCanAct);
  const block = useAppSelector(selectResumeBlock);
  const keepsInPlace = draft.targetHash === null && !draft.edit;
  const choices = [
    { type: 'continue', label: 'Continue', effect: block ?? 'Ask for only the rest' },
    { type: 'discard', label: 'Discard', effect: 'Drop the draft' },
    { type: 'keep', label: 'Keep', effect: keepsInPlace ? 'Write it as it is' : 'Save it beside the file' },
  ] as const;
  return (
    <div className="choices">
      {choices.map(({ type, label, effect }) => (
        <div className="choice" key={type}>
          <Button
            look={type === 'continue' ? 'primary' : 'secondary'}
            disabled={!canAct || (type === 'continue' && block !== undefined)}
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
