import { type DragEvent, type ReactNode, useCallback } from 'react';
import { gistOf } from '../../../core/session/selectors';
import { composerActions, openFileActions } from '../../store/composerSlice';
import { selectCanAct, selectCanSend, selectIsWorking, selectOpenFile } from '../../store/selectors';
import { type Thunk, useAppDispatch, useAppSelector } from '../../store/store';
import { askAgent, editQueued, sendUnsent, stop } from '../../store/thunks';
import { Attached, type Removal } from '../Attached';
import { Button, Icon, IconButton, Notice } from '../controls';
import { attachImages } from './images';
import { MessageBox } from './MessageBox';
import { ModelPicker, ModePicker } from './Pickers';

export function Composer(): ReactNode {
  const dispatch = useAppDispatch();
  const images = useAppSelector((state) => state.composer.unsent.images);
  const attachments = useAppSelector((state) => state.composer.unsent.attachments);
  const remove = useCallback((removal: Removal) => dispatch(composerActions.removed(removal)), [dispatch]);

  function takeFiles(event: DragEvent): void {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    // Otherwise the editor takes the drag over, to open the file.
    event.stopPropagation();
    if (event.type === 'drop') dispatch(attachImages([...event.dataTransfer.files]));
  }

  return (
    <section
      className="composer"
      aria-label="Composer"
      onDragEnter={takeFiles}
      onDragOver={takeFiles}
      onDrop={takeFiles}
    >
      <Refusals />
      <Attached images={images} attachments={attachments} onRemove={remove} />
      <OpenFileChip />
      <MessageBox />
      <div className="composer-bar">
        <ModePicker />
        <ModelPicker />
        <SendOrStop />
      </div>
    </section>
  );
}

function OpenFileChip(): ReactNode {
  const label = useAppSelector((state) => selectOpenFile(state)?.label);
  if (label === undefined) return null;
  const remove: Thunk = (dispatch) => {
    dispatch(openFileActions.removed());
    dispatch(composerActions.focusRequested());
  };
  return (
    <ul className="attached open-file" aria-label="Open in the editor">
      <li className="chip quiet small" title="This goes with your next message">
        <Icon name="eye" />
        <span className="ellipsis">{label}</span>
        <IconButton icon="close" label={`Leave out ${label}`} action={remove} />
      </li>
    </ul>
  );
}

function SendOrStop(): ReactNode {
  const working = useAppSelector(selectIsWorking);
  const canSend = useAppSelector(selectCanSend);

  return (
    <div className="composer-actions">
      {working && canSend && <IconButton look="primary" icon="send" label="Queue" action={sendUnsent()} />}
      {working ? (
        <Button key="stop" title="Stop (Escape)" action={stop()}>
          <Icon name="stop-circle" />
          Stop
        </Button>
      ) : (
        <Button look="primary" disabled={!canSend} action={sendUnsent()}>
          <Icon name="send" />
          Send
        </Button>
      )}
    </div>
  );
}

function Refusals(): ReactNode {
  const refusals = useAppSelector((state) => state.composer.refusals);
  if (refusals.length === 0) return null;
  return (
    <div className="refusals small" role="alert">
      <Notice tone="warning" text={refusals.join('\n')} />
      <IconButton icon="close" label="Dismiss" action={(dispatch) => dispatch(composerActions.imagesRefused([]))} />
    </div>
  );
}

/** Messages that were typed during a run and have not reached the model yet. */
export function Queue(): ReactNode {
  const queued = useAppSelector((state) => state.session.queued);
  const running = useAppSelector((state) => state.session.running);
  const disabled = !useAppSelector(selectCanAct);
  if (queued.length === 0) return null;
  return (
    <section className="queue" aria-label="Queued">
      <h2 className="quiet small">Queued for the next {running ? 'step' : 'turn'}</h2>
      <ul>
        {queued.map((message) => (
          <li key={message.id}>
            <span className="ellipsis" title={gistOf(message)}>
              {gistOf(message)}
            </span>
            <IconButton icon="edit" label="Edit" disabled={disabled} action={editQueued(message)} />
            <IconButton
              icon="close"
              label="Remove"
              disabled={disabled}
              action={askAgent({ type: 'withdraw', messageId: message.id })}
            />
          </li>
        ))}
      </ul>
      {!running && (
        <Button look="link" disabled={disabled} action={askAgent({ type: 'sendQueued' })}>
          Send now
        </Button>
      )}
    </section>
  );
}
