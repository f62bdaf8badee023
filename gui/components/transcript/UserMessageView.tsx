import { type ReactNode, useState } from 'react';
import type { UserMessage } from '../../../core/session/types';
import { rewind } from '../../store/composing';
import { selectIsIdle } from '../../store/selectors';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { askAgent } from '../../store/thunks';
import { Attached } from '../Attached';
import { CopyButton } from '../CopyButton';
import { Button, IconButton } from '../controls';
import { InlineEditor } from '../InlineEditor';
import { onEscape } from '../keys';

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
        <Attached images={message.images} attachments={message.attachments} />
        <div className="tools">
          <IconButton icon="edit" label="Edit and resend" disabled={!idle} action={() => setDoing('edit')} />
          <CopyButton label="Copy" text={message.text} />
          <IconButton icon="discard" label="Rewind" disabled={!idle} action={() => setDoing('rewind')} />
        </div>
      </div>
      {doing === 'rewind' && idle && <RewindChoice message={message} close={close} />}
    </>
  );
}

function Resend({ message, close }: Props): ReactNode {
  const dispatch = useAppDispatch();
  const idle = useAppSelector(selectIsIdle);
  return (
    <div>
      <Attached images={message.images} attachments={message.attachments} />
      <InlineEditor
        label="Text to resend"
        initial={message.text}
        hint="What follows is replaced. Files stay as they are."
        submitLabel="Resend"
        disabled={!idle}
        onSubmit={(text) => dispatch(askAgent({ type: 'send', text, replaces: message.id }))}
        onCancel={close}
      />
    </div>
  );
}

function RewindChoice({ message, close }: Props): ReactNode {
  const dispatch = useAppDispatch();
  const choose = (files: boolean) => (): void => {
    close();
    dispatch(rewind(message, files));
  };
  return (
    <div className="rewind" onKeyDownCapture={onEscape(close)}>
      <p className="small">Go back to just before this message? What commands did is not undone.</p>
      <div className="buttons">
        <Button autoFocus action={choose(false)}>
          Conversation only
        </Button>
        <Button action={choose(true)}>Files too</Button>
        <Button look="link" action={close}>
          Cancel
        </Button>
      </div>
    </div>
  );
}
