import type { ReactNode } from 'react';
import type { Note } from '../../core/session/types';
import { Icon } from './controls';

/** Something that Holdfast itself says, with the next step if there is one. */
export function Notice({
  tone,
  text,
  children,
}: {
  tone: Note['tone'];
  text: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className={`notice ${tone}`}>
      <Icon name={tone} />
      <div className="notice-body">
        <p>{text}</p>
        {children}
      </div>
    </div>
  );
}
