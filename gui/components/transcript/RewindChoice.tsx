// What going back to a message would change, said before anything does.
import type { ReactNode } from 'react';
import { plural } from '../../../core/base/text';
import type { UserMessage } from '../../../core/session/types';
import { rewind } from '../../store/composing';
import { type ChangeGroup, selectDraftsDroppedBy, selectRewindEffect } from '../../store/selectors';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { Button, FileName } from '../controls';
import { onEscape } from '../keys';
import { Notice } from '../Notice';

const FILES_LISTED = 8;

export function RewindChoice({ message, close }: { message: UserMessage; close(): void }): ReactNode {
  const dispatch = useAppDispatch();
  const { messages, files } = useAppSelector((state) => selectRewindEffect(state, message.id));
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
      <div className="buttons">
        <Button autoFocus action={choose(false)}>
          Conversation only
        </Button>
        {files.length > 0 && <Button action={choose(true)}>Files too</Button>}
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

export function DroppedDrafts({ messageId }: { messageId: string }): ReactNode {
  const paths = useAppSelector((state) => selectDraftsDroppedBy(state, messageId));
  if (paths.length === 0) return null;
  const drafts = paths.length === 1 ? 'draft' : 'drafts';
  return <Notice tone="warning" text={`This drops the waiting ${drafts} of ${paths.join(', ')}.`} />;
}
