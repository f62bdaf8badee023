import type { ReactNode } from 'react';
import { plural } from '../../core/base/text';
import { MAX_FILES_SHOWN } from '../../core/protocol/agent';
import {
  type ChangeGroup,
  selectChangesByFile,
  selectChangesByTurn,
  selectChangesGit,
  selectIsIdle,
} from '../store/selectors';
import { useAppSelector } from '../store/store';
import { askAgent, askEditor } from '../store/thunks';
import { Button, DiffCounts, Disclosure, FileName, IconButton } from './controls';

export function ChangedFiles(): ReactNode {
  const files = useAppSelector(selectChangesByFile);
  const hasTurns = useAppSelector((state) => selectChangesByTurn(state).length > 0);
  const changesGit = useAppSelector(selectChangesGit);
  if (!hasTurns) return null;
  const what = files.length > 0 ? plural(files.length, 'file') : changesGit ? "Git's state" : 'Folders';
  const total = (count: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[count], 0);
  const label = (
    <>
      <span className="ellipsis">{what} changed</span>
      <DiffCounts added={total('added')} removed={total('removed')} />
    </>
  );
  return (
    <section className="changes" aria-label="Changed files">
      <Disclosure label={label}>
        <div className="changes-body">
          {files.length > 0 && (
            <Button look="link" action={askEditor({ type: 'showAllChanges' })}>
              Show all changes
            </Button>
          )}
          <ul>
            {files.slice(0, MAX_FILES_SHOWN).map((group) => (
              <FileRow key={group.first.file} group={group} />
            ))}
            {files.length > MAX_FILES_SHOWN && (
              <li className="quiet">and {plural(files.length - MAX_FILES_SHOWN, 'more file')}</li>
            )}
          </ul>
          {changesGit && <p className="quiet small">Git's state has changed too. It goes back with its turn.</p>}
          <Turns />
        </div>
      </Disclosure>
    </section>
  );
}

function FileRow({ group }: { group: ChangeGroup }): ReactNode {
  const { path, file } = group.first;
  return (
    <li>
      <Button look="plain" aria-label={`Show changes to ${path}`} action={askEditor({ type: 'showChanges', file })}>
        <FileName path={path} />
        {group.last.after === null && <span className="quiet small">deleted</span>}
      </Button>
      <Undo group={group} label={`Undo changes to ${path}`} />
    </li>
  );
}

function Turns(): ReactNode {
  const turns = useAppSelector(selectChangesByTurn);
  return (
    <>
      <h2 className="quiet small">By turn</h2>
      <ul>
        {turns.map((group) => (
          <li key={group.first.turn}>
            <Button
              look="plain"
              aria-label={`Show changes of turn: ${group.prompt.slice(0, 80)}`}
              action={askEditor({ type: 'showAllChanges', turn: group.first.turn })}
            >
              <span className="ellipsis">{group.prompt}</span>
            </Button>
            <Undo group={group} label={`Undo turn: ${group.prompt.slice(0, 80)}`} />
          </li>
        ))}
      </ul>
    </>
  );
}

function Undo({ group, label }: { group: ChangeGroup; label: string }): ReactNode {
  const idle = useAppSelector(selectIsIdle);
  const undo = askAgent({ type: 'undo', changeIds: group.ids });
  return (
    <>
      <DiffCounts added={group.added} removed={group.removed} />
      <IconButton icon="discard" label={label} disabled={!idle} action={undo} />
    </>
  );
}
