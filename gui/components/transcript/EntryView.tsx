import { memo, type ReactNode } from 'react';
import { isStillKept } from '../../../core/session/selectors';
import type { Entry, Note, Reply } from '../../../core/session/types';
import { selectBeginsModel, selectIsIdle, selectOvercome } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { askAgent, runCommand } from '../../store/thunks';
import { CallCard } from '../calls/CallCard';
import { Button, CopyButton, Disclosure, Notice } from '../controls';
import { AnswerButton } from '../requests';
import { usePaced } from '../usePaced';
import { LongText } from './LongText';
import { Markdown } from './Markdown';
import { TurnEnd } from './TurnEnd';
import { UserMessageView } from './UserMessageView';

export const EntryView = memo(function EntryView({ entry }: { entry: Entry }): ReactNode {
  switch (entry.kind) {
    case 'user':
      return <UserMessageView message={entry} />;
    case 'reply':
      return <ReplyView reply={entry} />;
    case 'note':
      return <NoteView note={entry} />;
  }
});

function ReplyView({ reply }: { reply: Reply }): ReactNode {
  const text = usePaced(reply.text, !reply.ending);
  const beginsModel = useAppSelector((state) => selectBeginsModel(state, reply));
  return (
    <div className="reply">
      {beginsModel && (
        <p className="answered-by ellipsis quiet small" title="The model that answers from here on">
          {reply.model}
        </p>
      )}
      {reply.reasoning && (
        <Disclosure label={reply.reasoningOpen ? 'Thinking…' : 'Reasoning'}>
          <div className="reasoning">
            <LongText text={reply.reasoning} />
          </div>
        </Disclosure>
      )}
      {text && (
        <div className="with-tools">
          <Markdown text={text} growing={!reply.ending} />
          <div className="tools">
            <CopyButton label="Copy reply" text={reply.text} />
          </div>
        </div>
      )}
      {reply.calls.map((call) => (
        <CallCard key={call.id} call={call} />
      ))}
      {reply.ending?.kind === 'stopped' && reply.calls.length === 0 && <p className="quiet small">Interrupted</p>}
      <TurnEnd reply={reply} />
    </div>
  );
}

function NoteView({ note }: { note: Note }): ReactNode {
  const isOvercome = useAppSelector((state) => selectOvercome(state).has(note.id));
  if (!note.forUser) return null;
  if (isOvercome)
    return (
      <p className="overcome ellipsis quiet small" title={note.forUser}>
        {note.forUser}
      </p>
    );
  return (
    <Notice tone={note.tone} text={note.forUser}>
      {note.offer && <Offer note={note} />}
      {note.redo && <Redo note={note} />}
      {note.keptFile && <ContinueKept file={note.keptFile} />}
      {note.discardedId && <UndoDiscard draftId={note.discardedId} />}
    </Notice>
  );
}

function Redo({ note }: { note: Note }): ReactNode {
  const idle = useAppSelector(selectIsIdle);
  return (
    <div className="buttons">
      <Button disabled={!idle} action={askAgent({ type: 'redo', noteId: note.id })}>
        {note.rewound ? 'Take the rewind back' : 'Redo'}
      </Button>
    </div>
  );
}

function Offer({ note: { id: noteId, offer, retryAt = 0 } }: { note: Note }): ReactNode {
  const stands = useAppSelector((state) => selectIsIdle(state) && state.session.history.at(-1)?.id === noteId);
  if (!stands) return null;
  return (
    <div className="buttons">
      {retryAt > Date.now() && (
        <>
          <Button look="primary" action={askAgent({ type: 'goOn', noteId, waits: true })}>
            Go on at{' '}
            {new Date(retryAt).toLocaleString([], {
              timeStyle: 'short',
              dateStyle: retryAt - Date.now() > 43_200_000 ? 'short' : undefined,
            })}
          </Button>
          <Button action={runCommand('pickModel')}>Switch model…</Button>
        </>
      )}
      {offer === 'setup' && <Button action={runCommand('pickModel')}>Model and key…</Button>}
      <Button action={askAgent({ type: 'goOn', noteId })}>{offer === 'goOn' ? 'Go on' : 'Retry'}</Button>
    </div>
  );
}

// What a note about a draft still lets the user do.

function ContinueKept({ file }: { file: string }): ReactNode {
  const stands = useAppSelector((state) => selectIsIdle(state) && isStillKept(state.session, file));
  if (!stands) return null;
  return (
    <div className="buttons">
      <AnswerButton action={askAgent({ type: 'continueKept', file })}>Continue writing</AnswerButton>
    </div>
  );
}

function UndoDiscard({ draftId }: { draftId: string }): ReactNode {
  const stands = useAppSelector(
    (state) => selectIsIdle(state) && state.session.discarded?.some(({ id }) => id === draftId),
  );
  if (!stands) return null;
  return (
    <div className="buttons">
      <AnswerButton action={askAgent({ type: 'undoDiscard', draftId })}>Bring it back</AnswerButton>
    </div>
  );
}
