import { memo, type ReactNode } from 'react';
import { describeSize, plural } from '../../../core/base/text';
import type { Draft, Edit } from '../../../core/salvage/types';
import { askEditor } from '../../store/thunks';
import { lastLines } from '../../text/excerpts';
import { Button } from '../controls';
import { Disclosure } from '../Disclosure';
import { Scrollable } from '../Scrollable';

const LINES_SHOWN = 4;

/** Memoised, since counting a large draft's lines takes a moment. */
export const DraftExcerpt = memo(function DraftExcerpt({ draft }: { draft: Draft }): ReactNode {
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
        <Disclosure label={`${plural(whole.length, 'earlier edit')} arrived whole, and will apply with it`}>
          {whole.map((edit) => (
            <WholeEdit key={edit.old_text} edit={edit} />
          ))}
        </Disclosure>
      )}
      <p className="quiet">It replaces this:</p>
      <Scrollable>{oldText}</Scrollable>
      <p className="quiet">with new text that ends like this:</p>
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
