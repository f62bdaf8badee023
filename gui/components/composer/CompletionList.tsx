import type { ReactNode } from 'react';
import { Icon } from '../controls';
import type { Completing } from './useCompletion';

export const LIST_ID = 'completions';
export const optionId = (index: number): string => `completion-${index}`;

const reveal = (option: HTMLElement | null): void => void option?.scrollIntoView({ block: 'nearest' });

/** Focus stays in the text box, which works the list with the keyboard. */
export function CompletionList({ items, active, choose }: Completing): ReactNode {
  if (items.length === 0) return null;
  return (
    <div id={LIST_ID} className="completions" role="listbox" aria-label="Suggestions">
      {items.map((item, index) => (
        <button
          key={item.insert}
          id={optionId(index)}
          ref={index === active ? reveal : undefined}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          title={item.insert}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => choose(item)}
        >
          <Icon name={item.icon} />
          <span className="ellipsis">
            {item.label} <span className="detail small">{item.detail}</span>
          </span>
        </button>
      ))}
    </div>
  );
}
