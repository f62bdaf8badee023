import { memo, type ReactNode } from 'react';
import type { Attachment, Image } from '../../core/session/types';
import { IconButton } from './controls';

export interface Removal {
  from: 'images' | 'attachments';
  index: number;
}

interface Props {
  images?: Image[];
  attachments?: Attachment[];
  /** Given while the message is being written. */
  onRemove?(removal: Removal): void;
}

/** What goes with a message: thumbnails of its images, and a chip for each attachment. */
export const Attached = memo(function Attached({ images = [], attachments = [], onRemove }: Props): ReactNode {
  if (images.length + attachments.length === 0) return null;
  const removeButton = (name: string, removal: Removal): ReactNode =>
    onRemove && <IconButton icon="close" label={`Remove ${name}`} action={() => onRemove(removal)} />;
  return (
    <ul className="attached" aria-label="Attached">
      {images.map(({ mediaType, data }, index) => (
        <li key={index} className="thumbnail">
          <img src={`data:${mediaType};base64,${data}`} alt={`Attachment ${index + 1}`} />
          {removeButton(`image ${index + 1}`, { from: 'images', index })}
        </li>
      ))}
      {attachments.map(({ label }, index) => (
        <li key={index} className="chip small" title={label}>
          <span className="ellipsis">{label}</span>
          {removeButton(label, { from: 'attachments', index })}
        </li>
      ))}
    </ul>
  );
});
