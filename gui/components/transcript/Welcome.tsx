import type { ReactNode } from 'react';
import { ABOUT_AUTO } from '../../../core/protocol/settings';
import type { FoundServer } from '../../../core/protocol/setUp';
import { selectNeedsModel } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { askEditor, askSetUp, runCommand } from '../../store/thunks';
import { Button, Notice } from '../controls';

const HINTS = { '@': 'attaches a file or folder', '/': 'lists the commands', Esc: 'stops a turn' };

export function Welcome(): ReactNode {
  const needsModel = useAppSelector(selectNeedsModel);
  const foundSome = useAppSelector(({ host }) => host.discovered.servers.length > 0);
  // Until the conversation has loaded it only looks empty.
  const loading = useAppSelector(({ session }) => session.id === '');
  if (loading) return null;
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

/** Shown in an empty conversation until the user has chosen. */
function AutoOffer(): ReactNode {
  const offered = useAppSelector(
    ({ host, session }) => host.offersAuto && host.trusted && session.inForce?.mode === 'ask',
  );
  if (!offered) return null;
  return (
    <section className="auto-offer" aria-label="Auto mode">
      <p className="small">{ABOUT_AUTO}</p>
      <div>
        <Button action={askEditor({ type: 'setUsualMode', mode: 'auto' })}>Use Auto</Button>
        <Button action={askEditor({ type: 'setUsualMode', mode: 'ask' })}>Ask me first</Button>
      </div>
    </section>
  );
}

/** The models that were found on this machine and in the editor, each one click from use. */
export function FoundModels(): ReactNode {
  const { searching, servers, mistakes } = useAppSelector((state) => state.host.discovered);
  return (
    <>
      {servers.map((server) => (
        <Server key={server.id} server={server} />
      ))}
      {mistakes.length > 0 && (
        <Notice tone="warning" text={mistakes.join('\n')}>
          <Button look="link" action={askSetUp({ type: 'openSettings', setting: 'holdfast.localServers' })}>
            Open the setting
          </Button>
        </Notice>
      )}
      <p className="quiet small" role="status">
        {searching ? 'Looking for local models…' : servers.length === 0 && 'No local model server was found. '}
        {!searching && (
          <Button look="link" action={askEditor({ type: 'findModels' })}>
            Look again
          </Button>
        )}
      </p>
    </>
  );
}

function headingOf({ label, pullable, wantsKey }: FoundServer): string {
  if (wantsKey) return `${label} is running, and wants an API key`;
  return pullable ? `${label} is running, with no model yet` : `Found: ${label}`;
}

function Server({ server }: { server: FoundServer }): ReactNode {
  const { id, label, models, pullable, wantsKey } = server;
  return (
    <section className="found" aria-label={label}>
      <h2 className="quiet small">{headingOf(server)}</h2>
      <div className="found-models">
        {models.map((model, index) => (
          <Button
            key={model}
            look={index === 0 ? 'primary' : 'secondary'}
            action={askEditor({ type: 'useModel', serverId: id, model })}
          >
            <span className="ellipsis">Use {model}</span>
          </Button>
        ))}
      </div>
      {wantsKey && (
        <Button look="primary" action={askSetUp({ type: 'unlock', serverId: id })}>
          Enter its key
        </Button>
      )}
      {pullable && <Pull serverId={id} model={pullable} />}
    </section>
  );
}

function Pull({ serverId, model }: { serverId: number; model: string }): ReactNode {
  const pull = useAppSelector((state) => state.host.discovered.pull);
  if (pull && !pull.failed) {
    return (
      <>
        <progress value={pull.fraction} aria-label={`Downloading ${model}`} />
        <p className="quiet small ellipsis">{pull.status}</p>
        <Button action={askEditor({ type: 'cancelPull' })}>Cancel</Button>
      </>
    );
  }
  return (
    <>
      {pull && <Notice tone="error" text={pull.status} />}
      <Button look="primary" action={askEditor({ type: 'pullModel', serverId })}>
        Download {model}
      </Button>
    </>
  );
}
