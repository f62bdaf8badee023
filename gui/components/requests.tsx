// The requests that wait for the user. A call's is drawn on its card, and a draft's in the cut-off dialog.

import { type ComponentProps, type ReactNode, useEffect, useState } from 'react';
import type { Choice, PendingRequest } from '../../core/session/requests';
import { TIME_TO_SEE_MS } from '../../core/session/requests';
import { selectCanAct } from '../store/selectors';
import { useAppSelector } from '../store/store';
import { answer, askEditor, focusComposer } from '../store/thunks';
import { revealHidden } from '../text/excerpts';
import { Button, FileName, Notice } from './controls';

/** A button that takes no click until it has been there long enough to be seen. Give it a `key` for what it answers. */
export function AnswerButton(props: ComponentProps<typeof Button>): ReactNode {
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSeen(true), TIME_TO_SEE_MS);
    return () => clearTimeout(timer);
  }, []);
  // Unlike `disabled`, this neither flickers nor drops the focus.
  return <Button {...props} aria-disabled={!seen} action={seen ? props.action : () => undefined} />;
}

type ChoiceProps = { request: PendingRequest; choice: Choice } & Omit<ComponentProps<typeof Button>, 'action'>;

export function ChoiceButton({ request, choice, ...rest }: ChoiceProps): ReactNode {
  const canAct = useAppSelector(selectCanAct);
  const look = choice === request.choices[0] ? 'primary' : 'secondary';
  return (
    <AnswerButton
      key={request.id}
      look={look}
      disabled={!canAct || choice.disabled}
      action={answer(request, choice.id)}
      {...rest}
    >
      {revealHidden(choice.label)}
    </AnswerButton>
  );
}

/** A request that has no place of its own. `covered`: a page hides the conversation, so a call's is pointed to. */
export function Question({ covered }: { covered?: boolean }): ReactNode {
  const request = useAppSelector((state) => state.session.requests?.[0]);
  const underPage = useAppSelector((state) => !covered && (state.list.open || state.setUp.page !== undefined));
  if (!request || underPage || (request.kind === 'call' && !covered)) return null;
  return (
    <div className="question" role="alert">
      <Notice
        tone={request.kind === 'question' ? 'info' : 'warning'}
        text={revealHidden([request.title, request.detail].filter(Boolean).join('\n'))}
      >
        {request.kind === 'conflict' && <Conflicts files={request.files} />}
        <div className="buttons">
          {request.kind === 'call' ? (
            <Button look="primary" action={focusComposer()}>
              Show it
            </Button>
          ) : (
            request.choices.map((choice) => <ChoiceButton key={choice.id} request={request} choice={choice} />)
          )}
        </div>
        {request.kind === 'question' && <p className="quiet small">Or type your answer below.</p>}
      </Notice>
    </div>
  );
}

function Conflicts({ files }: Pick<Extract<PendingRequest, { kind: 'conflict' }>, 'files'>): ReactNode {
  return (
    <ul className="conflicts small" aria-label="In the way">
      {files.map(({ path, file, why }) => (
        <li key={path}>
          {file ? (
            <Button
              look="link"
              aria-label={`Show the diff of ${path}`}
              action={askEditor({ type: 'showChanges', file })}
            >
              <FileName path={path} />
            </Button>
          ) : (
            path
          )}
          <p className="quiet">{why}</p>
        </li>
      ))}
    </ul>
  );
}
