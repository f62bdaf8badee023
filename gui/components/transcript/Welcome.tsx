import type { ReactNode } from 'react';
import { useAppSelector } from '../../store/store';
import { runCommand } from '../../store/thunks';
import { Button } from '../controls';

export function Welcome(): ReactNode {
  const needsModel = useAppSelector(({ host }) => host.heard && !host.model);
  return (
    <div className="welcome">
      <h1>Holdfast</h1>
      <p className="quiet">A coding agent that holds on to its work. When a reply is cut off, it finishes the file.</p>
      {needsModel && (
        <>
          <Button look="primary" action={runCommand('startTour')}>
            Take the tour
          </Button>
          <Button action={runCommand('setUpModel')}>Set up a model</Button>
          <p className="quiet small">The tour shows a cut-off write with a scripted model. It needs no key.</p>
        </>
      )}
    </div>
  );
}
