import type { ReactNode } from 'react';
import type { FoundServer } from '../../../core/protocol/setUp';
import { askSetUp } from '../../store/settingUp';
import { useAppSelector } from '../../store/store';
import { askEditor } from '../../store/thunks';
import { Button } from '../controls';
import { Notice } from '../Notice';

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
