import { memo, type ReactNode } from 'react';
import type { Attachment, Image } from '../../core/session/types';
import { composerActions } from '../store/composerSlice';
import { IconButton } from './controls';

interface Props {
  images?: Image[];
  attachments?: Attachment[];
  /** They belong to the message being written. */
  removable?: boolean;
}

/** What goes with a message: thumbnails of its images, and a chip for each attachment. */
export const Attached = memo(function Attached({ images = [], attachments = [], removable }: Props): ReactNode {
  if (images.length + attachments.length === 0) return null;
  return (
    <ul className="attached" aria-label="Attached">
      {images.map(({ mediaType, data }, index) => (
        <li key={index} className="thumbnail">
          <img src={`data:${mediaType};base64,${data}`} alt={`Attachment ${index + 1}`} />
          {removable && <Remove from="images" index={index} name={`image ${index + 1}`} />}
        </li>
      ))}
      {attachments.map(({ label }, index) => (
        <li key={index} className="chip small" title={label}>
          <span className="ellipsis">{label}</span>
          {removable && <Remove from="attachments" index={index} name={label} />}
        </li>
      ))}
    </ul>
  );
});

function Remove({ from, index, name }: { from: 'images' | 'attachments'; index: number; name: string }): ReactNode {
  const removed = composerActions.removed({ from, index });
  return <IconButton icon="close" label={`Remove ${name}`} action={(dispatch) => dispatch(removed)} />;
}
