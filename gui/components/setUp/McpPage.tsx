import type { ReactNode } from 'react';
import type { McpStatus } from '../../../core/protocol/mcp';
import { useAppSelector } from '../../store/store';
import { askEditor } from '../../store/thunks';
import { Button, Icon } from '../controls';
import { Scrollable } from '../Scrollable';
import { Page } from './Page';

const STATES: Record<McpStatus['state'], { icon: string; start?: string }> = {
  needsConsent: { icon: 'shield', start: 'Allow' },
  starting: { icon: 'loading' },
  ready: { icon: 'check', start: 'Restart' },
  failed: { icon: 'error', start: 'Restart' },
};

/** Follows the servers' states as they change. Looking at it restarts nothing. */
export function McpPage(): ReactNode {
  const { mcp: servers, trusted } = useAppSelector((state) => state.host);
  return (
    <Page title="MCP servers">
      {servers.length === 0 && (
        <p className="quiet">{trusted ? 'No server is set up.' : 'No server runs in an untrusted workspace.'}</p>
      )}
      <ul className="page-rows">
        {servers.map((server) => (
          <ServerRow key={server.name} server={server} />
        ))}
      </ul>
      <div className="buttons">
        <Button action={askEditor({ type: 'editMcpServers' })}>Edit your servers</Button>
      </div>
    </Page>
  );
}

function ServerRow({ server: { name, state, target, detail } }: { server: McpStatus }): ReactNode {
  const { icon, start } = STATES[state];
  return (
    <li className={state}>
      <h2 className="with-icon">
        <Icon name={icon} spin={state === 'starting'} /> {name}
      </h2>
      <p className="quiet small">{target}</p>
      <p className="small" role="status">
        {state === 'failed' ? 'Failed' : detail}
      </p>
      {state === 'failed' && <Scrollable className="result">{detail}</Scrollable>}
      {start && (
        <div className="links">
          <Button look="link" aria-label={`${start} ${name}`} action={askEditor({ type: 'startMcpServer', name })}>
            {start}
          </Button>
        </div>
      )}
    </li>
  );
}
