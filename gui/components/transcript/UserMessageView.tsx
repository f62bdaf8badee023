import { type ReactNode, useState } from 'react';
import { handAttached, hasContent } from '../../../core/session/selectors';
import type { UserMessage } from '../../../core/session/types';
import { notAttached } from '../../../core/session/wording';
import { selectIsIdle } from '../../store/selectors';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { askAgent } from '../../store/thunks';
import { Attached, type Removal } from '../Attached';
import { CopyButton } from '../CopyButton';
import { IconButton } from '../controls';
import { InlineEditor } from '../InlineEditor';
import { Notice } from '../Notice';
import { DroppedDrafts, RewindChoice } from './RewindChoice';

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
  const [kept, setKept] = useState({ images: message.images ?? [], attachments: handAttached(message) });
  const remove = ({ from, index }: Removal): void => setKept({ ...kept, [from]: kept[from].toSpliced(index, 1) });
  return (
    <InlineEditor
      label="Text to resend"
      initial={message.text}
      hint={`What follows is replaced. Files stay as they are.${hasQueue ? ' What is queued is sent after this.' : ''}`}
      submitLabel="Resend"
      disabled={!idle}
      optional={hasContent({ text: '', ...kept })}
      onSubmit={(text) => dispatch(askAgent({ type: 'send', text, ...kept, replaces: message.id }))}
      onCancel={close}
    >
      <Attached {...kept} onRemove={remove} />
      <DroppedDrafts messageId={message.id} />
    </InlineEditor>
  );
}
