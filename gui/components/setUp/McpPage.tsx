import type { ReactNode } from 'react';
import type { McpStatus } from '../../../core/protocol/setUp';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { askAgent, askEditor } from '../../store/thunks';
import { Button, Disclosure, Icon, Scrollable } from '../controls';
import { Page } from './Page';

const STATES: Record<McpStatus['state'], { icon: string; start?: string }> = {
  off: { icon: 'circle-slash' },
  needsSignIn: { icon: 'key', start: 'Sign in' },
  needsConsent: { icon: 'shield', start: 'Allow' },
  starting: { icon: 'loading' },
  ready: { icon: 'check', start: 'Restart' },
  failed: { icon: 'error', start: 'Restart' },
};

const EXAMPLE = `{
  "mcpServers": {
    "notes": {
      "command": "node",
      "args": ["/path/server.js"]
    },
    "docs": {
      "url": "https://example.com/mcp"
    }
  }
}`;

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
      <p className="quiet small">A server is a program to run, or an address:</p>
      <Scrollable className="example">{EXAMPLE}</Scrollable>
    </Page>
  );
}

function ServerRow({
  server: { name, state, target, detail, tools = [], signedIn },
}: {
  server: McpStatus;
}): ReactNode {
  const { icon, start } = STATES[state];
  const toggle = state === 'off' ? 'Switch on' : 'Switch off';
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
      {tools.length > 0 && (
        <Disclosure label={`Tools of ${name}`}>
          {tools.map((tool) => (
            <ToolSwitch key={tool.name} server={name} tool={tool.name} on={tool.on} />
          ))}
        </Disclosure>
      )}
      <div className="links">
        {start && (
          <Button look="link" aria-label={`${start} ${name}`} action={askAgent({ type: 'startMcpServer', name })}>
            {start}
          </Button>
        )}
        {signedIn && (
          <Button look="link" aria-label={`Sign out of ${name}`} action={askEditor({ type: 'signOutOfMcp', name })}>
            Sign out
          </Button>
        )}
        <Button
          look="link"
          aria-label={`${toggle} ${name}`}
          action={askEditor({ type: 'switchMcp', change: { name, on: state === 'off' } })}
        >
          {toggle}
        </Button>
      </div>
    </li>
  );
}

function ToolSwitch({ server, tool, on }: { server: string; tool: string; on: boolean }): ReactNode {
  const dispatch = useAppDispatch();
  const change = { name: server, tool, on: !on };
  return (
    <label className="with-icon small">
      <input type="checkbox" checked={on} onChange={() => dispatch(askEditor({ type: 'switchMcp', change }))} />
      <span className="ellipsis">{tool}</span>
    </label>
  );
}
