import { type ReactNode, useCallback, useState } from 'react';
import type { Task } from '../../core/session/types';
import { describeProgress } from '../../core/session/wording';
import { selectTasks } from '../store/selectors';
import { useAppSelector } from '../store/store';
import { Icon } from './controls';

const STATUSES: Record<Task['status'], { icon: string; label: string }> = {
  todo: { icon: 'circle-large-outline', label: 'To do' },
  doing: { icon: 'arrow-right', label: 'In progress' },
  done: { icon: 'pass-filled', label: 'Done' },
};

/** The model's task list. Until the user says otherwise, it is open while a task is left and no draft needs the room. */
export function Tasks(): ReactNode {
  const tasks = useAppSelector(selectTasks);
  const draftWaits = useAppSelector(({ session }) => session.drafts.length > 0 && !session.running);
  const [chosen, choose] = useState<boolean>();
  const doing = tasks?.find(({ status }) => status === 'doing')?.text;
  // A long list scrolls, so it is moved to the task in progress.
  const showDoing = useCallback(
    (list: HTMLElement | null) => {
      const item = doing ? list?.querySelector<HTMLElement>('.doing') : undefined;
      if (list && item) list.scrollTop = item.offsetTop - list.offsetTop - list.clientHeight / 3;
    },
    [doing],
  );
  if (!tasks?.length) return null;
  const open = chosen ?? (!draftWaits && tasks.some(({ status }) => status !== 'done'));
  return (
    <section className="changes" aria-label="Tasks">
      <button type="button" className="disclosure" aria-expanded={open} onClick={() => choose(!open)}>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        <span className="ellipsis">
          Tasks: {describeProgress(tasks)}
          {!open && doing && ` · ${doing}`}
        </span>
      </button>
      {open && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a long list
        <div className="changes-body" tabIndex={0} ref={showDoing}>
          <Checklist tasks={tasks} />
        </div>
      )}
    </section>
  );
}

export function Checklist({ tasks }: { tasks: Task[] }): ReactNode {
  return (
    <ul className="checklist">
      {tasks.map(({ text, status }, index) => (
        <li key={index} className={status}>
          <span role="img" aria-label={STATUSES[status].label}>
            <Icon name={STATUSES[status].icon} />
          </span>
          <span>{text}</span>
        </li>
      ))}
    </ul>
  );
}
