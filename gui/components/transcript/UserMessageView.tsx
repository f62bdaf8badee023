import { type ReactNode, useState } from 'react';
import { plural } from '../../../core/base/text';
import { asTyped, hasContent } from '../../../core/session/selectors';
import type { Composed, UserMessage } from '../../../core/session/types';
import { notAttached } from '../../../core/session/wording';
import { type ChangeGroup, selectDraftsDroppedBy, selectIsIdle, selectRewindEffect } from '../../store/selectors';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { askAgent, rewind } from '../../store/thunks';
import { Attached, type Removal } from '../Attached';
import { Button, CopyButton, FileName, IconButton, Notice } from '../controls';
import { InlineEditor } from '../InlineEditor';
import { onEscape } from '../keys';

const FILES_LISTED = 8;

interface Props {
  message: UserMessage;
  close(): void;
}

export function UserMessageView({ message }: { message: UserMessage }): ReactNode {
  const idle = useAppSelector(selectIsIdle);
  const [doing, setDoing] = useState<'edit' | 'rewind'>();
  const close = (): void => setDoing(undefined);
  if (doing === 'edit') return <Resend message={message} close={close} />;
  return (
    <>
      <div className="user-message with-tools">
        {message.text}
        <Attached images={message.images} attachments={message.attachments?.filter(({ problem }) => !problem)} />
        <div className="tools">
          <IconButton icon="edit" label="Edit and resend" disabled={!idle} action={() => setDoing('edit')} />
          <CopyButton label="Copy" text={message.text} />
          <IconButton icon="discard" label="Rewind" disabled={!idle} action={() => setDoing('rewind')} />
        </div>
      </div>
      {notAttached(message).map((text) => (
        <Notice key={text} tone="warning" text={text} />
      ))}
      {doing === 'rewind' && idle && <RewindChoice message={message} close={close} />}
    </>
  );
}

/** Mentions and prompt files get no chip here: they are read afresh from the text that is sent. */
function Resend({ message, close }: Props): ReactNode {
  const dispatch = useAppDispatch();
  const idle = useAppSelector(selectIsIdle);
  const hasQueue = useAppSelector((state) => state.session.queued.length > 0);
  const [kept, setKept] = useState<Omit<Required<Composed>, 'text'>>(() => asTyped(message));
  const hasChanges = useAppSelector((state) => selectRewindEffect(state, message.id).hasChanges);
  const [undoFirst, setUndoFirst] = useState(true);
  const remove = ({ from, index }: Removal): void => setKept({ ...kept, [from]: kept[from].toSpliced(index, 1) });
  return (
    <InlineEditor
      label="Text to resend"
      initial={message.text}
      hint={`What follows is set aside, and can be brought back.${hasQueue ? ' What is queued is sent after this.' : ''}`}
      submitLabel="Resend"
      disabled={!idle}
      optional={hasContent({ ...kept, text: '' })}
      onSubmit={(text) => dispatch(askAgent({ type: 'send', ...kept, text, replaces: message.id, undoFirst }))}
      onCancel={close}
    >
      <Attached {...kept} onRemove={remove} />
      <DroppedDrafts messageId={message.id} />
      {hasChanges && (
        <label className="with-icon small">
          <input type="checkbox" checked={undoFirst} onChange={() => setUndoFirst(!undoFirst)} />
          First undo the changes made since
        </label>
      )}
    </InlineEditor>
  );
}

// What going back to a message would change, said before anything does.

function RewindChoice({ message, close }: { message: UserMessage; close(): void }): ReactNode {
  const dispatch = useAppDispatch();
  const { messages, files, changesGit, hasChanges } = useAppSelector((state) => selectRewindEffect(state, message.id));
  const choose = (withFiles: boolean) => (): void => {
    close();
    dispatch(rewind(message, withFiles));
  };
  const dropped = messages === 1 ? 'this message and its answer' : `${messages} of your messages and their answers`;
  return (
    <div className="rewind" onKeyDownCapture={onEscape(close)}>
      <p className="small">Go back to just before this message? That drops {dropped}. You can take it back.</p>
      <DroppedDrafts messageId={message.id} />
      {files.length > 0 ? <Files files={files} /> : <p className="quiet small">No file has changed since.</p>}
      {changesGit && <p className="quiet small">Git's state goes back with the files.</p>}
      <div className="buttons">
        <Button autoFocus action={choose(false)}>
          Conversation only
        </Button>
        {hasChanges && <Button action={choose(true)}>Files too</Button>}
        <Button look="link" action={close}>
          Cancel
        </Button>
      </div>
    </div>
  );
}

function Files({ files }: { files: ChangeGroup[] }): ReactNode {
  return (
    <ul className="small" aria-label="What Files too would do">
      {files.slice(0, FILES_LISTED).map(({ first, last }) => (
        <li key={first.file}>
          <span className="quiet">
            {first.before === null ? 'Remove' : last.after === null ? 'Bring back' : 'Revert'}
          </span>
          <FileName path={first.path} />
        </li>
      ))}
      {files.length > FILES_LISTED && <li className="quiet">and {plural(files.length - FILES_LISTED, 'more file')}</li>}
    </ul>
  );
}

function DroppedDrafts({ messageId }: { messageId: string }): ReactNode {
  const paths = useAppSelector((state) => selectDraftsDroppedBy(state, messageId));
  if (paths.length === 0) return null;
  const drafts = paths.length === 1 ? 'draft' : 'drafts';
  return <Notice tone="warning" text={`This drops the waiting ${drafts} of ${paths.join(', ')}.`} />;
}
