import type { ReactNode } from 'react';
import { useAppSelector } from '../../store/store';
import { runCommand } from '../../store/thunks';
import { AutoOffer } from '../AutoOffer';
import { Button } from '../controls';
import { FoundModels } from './FoundModels';

export function Welcome(): ReactNode {
  const needsModel = useAppSelector(({ host }) => host.heard && !host.model);
  const foundSome = useAppSelector(({ host }) => host.discovered.servers.length > 0);
  // Until the conversation has loaded it only looks empty.
  const loading = useAppSelector(({ session }) => session.id === '');
  if (loading && !needsModel) return null;
  return (
    <div className="welcome">
      <h1>Holdfast</h1>
      <p className="quiet">A coding agent that holds on to its work. When a reply is cut off, it finishes the file.</p>
      {needsModel ? (
        <>
          <FoundModels />
          <Button look={foundSome ? 'secondary' : 'primary'} action={runCommand('setUpModel')}>
            Set up a model
          </Button>
          <Button action={runCommand('startTour')}>Take the tour</Button>
          <p className="quiet small">The tour shows a cut-off write with a scripted model. It needs no key.</p>
        </>
      ) : (
        <>
          <Hints />
          <AutoOffer />
        </>
      )}
    </div>
  );
}

const HINTS = { '@': 'attaches a file or folder', '/': 'lists the commands', Esc: 'stops a turn' };

function Hints(): ReactNode {
  return (
    <dl className="hints quiet small">
      {Object.entries(HINTS).map(([key, effect]) => (
        <div key={key}>
          <dt>
            <kbd>{key}</kbd>
          </dt>
          <dd>{effect}</dd>
        </div>
      ))}
    </dl>
  );
}
