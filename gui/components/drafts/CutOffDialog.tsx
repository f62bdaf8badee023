import type { ReactNode } from 'react';
import { memo } from 'react';
import { countLines, describeSize, plural } from '../../../core/base/text';
import type { Edit } from '../../../core/salvage/types';
import type { PendingRequest } from '../../../core/session/requests';
import { requestFor } from '../../../core/session/requests';
import type { Draft } from '../../../core/session/types';
import { useAppSelector } from '../../store/store';
import { askAgent, askEditor } from '../../store/thunks';
import { lastLines } from '../../text/excerpts';
import { Button, Disclosure, FileName, Icon, Scrollable } from '../controls';
import { ChoiceButton } from '../requests';

const LINES_SHOWN = 4;

/** Asks what becomes of a draft, once the turn has settled. It blocks nothing and takes no focus. */
export function CutOffDialog(): ReactNode {
  const drafts = useAppSelector((state) => state.session.drafts);
  const running = useAppSelector((state) => state.session.running);
  const draft = drafts.at(-1);
  return running || !draft ? null : <Dialog draft={draft} others={drafts.slice(0, -1)} />;
}

function Dialog({ draft, others }: { draft: Draft; others: Draft[] }): ReactNode {
  const [next] = others;
  const counts = useAppSelector((state) => state.session.counts);
  const inForce = useAppSelector((state) => state.session.inForce);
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
      <Choices request={requestFor(draft, { counts, inForce })} />
      {next && (
        <p className="links quiet small">
          <span>{plural(others.length, 'more draft')} waiting</span>
          <Button look="link" action={askAgent({ type: 'showDraft', draftId: next.id })}>
            Show the next
          </Button>
        </p>
      )}
    </section>
  );
}

function Choices({ request }: { request: PendingRequest }): ReactNode {
  return (
    <div className="choices">
      {request.choices.map((choice) => (
        <div className="choice" key={choice.id}>
          <ChoiceButton request={request} choice={choice} aria-describedby={`effect-of-${choice.id}`} />
          <span id={`effect-of-${choice.id}`} className="quiet small">
            {choice.effect}
          </span>
        </div>
      ))}
    </div>
  );
}

/** Memoised, since counting a large draft's lines takes a moment. */
const DraftExcerpt = memo(function DraftExcerpt({ draft }: { draft: Draft }): ReactNode {
  const source = { draftId: draft.id };
  return (
    <>
      {draft.patch ? <Patched patch={draft.patch} /> : draft.edit && <Replaced edit={draft.edit} />}
      <figure className="excerpt">
        <pre className="code tail">
          <span>
            {lastLines(draft.text, LINES_SHOWN).replace(/^\s*\n/, '')}
            {!draft.whole && <span className="cut-mark" />}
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
    </>
  );
});

function Patched({ patch }: { patch: string }): ReactNode {
  return (
    <div className="draft-edits small">
      <Disclosure label="It is part of a patch, whose start arrived whole and will apply with it">
        <Scrollable>{patch}</Scrollable>
      </Disclosure>
    </div>
  );
}

function Replaced({ edit: { whole, oldText } }: { edit: NonNullable<Draft['edit']> }): ReactNode {
  return (
    <div className="draft-edits small">
      {whole.length > 0 && (
        <Disclosure label={`${plural(whole.length, 'earlier edit')} arrived whole`}>
          {whole.map((edit) => (
            <WholeEdit key={edit.old_text} edit={edit} />
          ))}
        </Disclosure>
      )}
      <Disclosure label={`It replaces ${plural(countLines(oldText), 'line')}, and ends with:`}>
        <Scrollable>{oldText}</Scrollable>
      </Disclosure>
    </div>
  );
}

function WholeEdit({ edit }: { edit: Edit }): ReactNode {
  return (
    <Scrollable>
      <del>{edit.old_text}</del>
      <ins>{edit.new_text}</ins>
    </Scrollable>
  );
}
