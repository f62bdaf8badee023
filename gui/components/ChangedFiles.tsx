import { type ReactNode, useEffect } from 'react';
import { plural } from '../../core/base/text';
import type { UnreviewedFile } from '../../core/session/types';
import { selectCanAct, selectChangesByTurn, selectChangesGit, selectIsIdle } from '../store/selectors';
import { useAppDispatch, useAppSelector } from '../store/store';
import { askAgent, askEditor } from '../store/thunks';
import { Button, DiffCounts, Disclosure, FileName, IconButton } from './controls';

/** The user may commit, or edit a change away, in any other program. */
const LOOK_EVERY_MS = 3_000;
const AFTER_CHANGE_MS = 100;

/** What differs from what the user last kept. Each conversation's list starts folded. */
export function ChangedFiles(): ReactNode {
  const { files = [], more = 0 } = useAppSelector(({ session }) => session.unreviewed) ?? {};
  const sessionId = useAppSelector(({ session }) => session.id);
  const hasTurns = useAppSelector((state) => selectChangesByTurn(state).length > 0);
  const changesGit = useAppSelector(selectChangesGit);
  useListing(hasTurns);
  if (!hasTurns) return null;
  const total = (count: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[count], 0);
  const label = (
    <>
      <span className="ellipsis">
        {files.length > 0 ? `${plural(files.length + more, 'file')} changed` : 'No changes to review'}
      </span>
      <DiffCounts added={total('added')} removed={total('removed')} />
    </>
  );
  return (
    <section className="changes" aria-label="Changed files">
      <Disclosure key={sessionId} label={label}>
        <div className="changes-body">
          {files.length > 0 && (
            <p className="links">
              <Button look="link" action={askEditor({ type: 'showAllChanges' })}>
                Show all changes
              </Button>
              <Button look="link" action={askAgent({ type: 'keepAll' })}>
                Keep all
              </Button>
            </p>
          )}
          <ul>
            {files.map((row) => (
              <FileRow key={row.file} row={row} />
            ))}
            {more > 0 && <li className="quiet">and {plural(more, 'more file')}</li>}
          </ul>
          {changesGit && <p className="quiet small">Git's state has changed. It goes back with its turn.</p>}
          <Turns />
        </div>
      </Disclosure>
    </section>
  );
}

function useListing(wanted: boolean): void {
  const dispatch = useAppDispatch();
  const isReady = useAppSelector((state) => selectCanAct(state) && state.host.agent.state === 'ready');
  const changes = useAppSelector(({ session }) => session.changes);
  useEffect(() => {
    if (!wanted || !isReady || changes.length === 0) return undefined;
    const look = (): unknown => !document.hidden && dispatch(askAgent({ type: 'listChanges' }));
    const timers = [setTimeout(look, AFTER_CHANGE_MS), setInterval(look, LOOK_EVERY_MS)];
    return () => timers.forEach(clearTimeout);
  }, [dispatch, wanted, isReady, changes]);
}

function FileRow({ row: { path, file, state, added, removed } }: { row: UnreviewedFile }): ReactNode {
  const idle = useAppSelector(selectIsIdle);
  return (
    <li>
      <Button look="plain" aria-label={`Show changes to ${path}`} action={askEditor({ type: 'showChanges', file })}>
        <FileName path={path} />
        {state === 'deleted' && <span className="quiet small">deleted</span>}
      </Button>
      <DiffCounts added={added} removed={removed} />
      <span className="row-actions">
        <IconButton
          icon="check"
          label={`Keep changes to ${path}`}
          action={askAgent({ type: 'review', choice: 'keep', file })}
        />
        <IconButton
          icon="discard"
          label={`Undo changes to ${path}`}
          disabled={!idle}
          action={askAgent({ type: 'review', choice: 'undo', file })}
        />
      </span>
    </li>
  );
}

function Turns(): ReactNode {
  const turns = useAppSelector(selectChangesByTurn);
  const idle = useAppSelector(selectIsIdle);
  return (
    <>
      <h2 className="quiet small">By turn</h2>
      <ul>
        {turns.map(({ first: { turn }, ids, prompt }) => (
          <li key={turn}>
            <Button
              look="plain"
              aria-label={`Show changes of turn: ${prompt.slice(0, 80)}`}
              action={askEditor({ type: 'showAllChanges', turn })}
            >
              <span className="ellipsis">{prompt}</span>
            </Button>
            <span className="counts" />
            <IconButton
              icon="discard"
              label={`Undo turn: ${prompt.slice(0, 80)}`}
              disabled={!idle}
              action={askAgent({ type: 'undo', changeIds: ids })}
            />
          </li>
        ))}
      </ul>
    </>
  );
}
