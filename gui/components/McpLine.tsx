import type { ReactNode } from 'react';
import type { McpStatus } from '../../core/protocol/mcp';
import { useAppSelector } from '../store/store';
import { runCommand } from '../store/thunks';
import { Button, Icon } from './controls';

/** Trouble first, so that a narrow sidebar cuts the good news. */
const STATES: [McpStatus['state'], string][] = [
  ['failed', 'failed'],
  ['needsConsent', 'awaiting consent'],
  ['needsSignIn', 'awaiting sign-in'],
  ['starting', 'starting'],
  ['ready', 'ready'],
  ['off', 'off'],
];

export function McpLine(): ReactNode {
  const servers = useAppSelector((state) => state.host.mcp);
  if (servers.length === 0) return null;
  const count = (wanted: McpStatus['state']): number => servers.filter(({ state }) => state === wanted).length;
  const counts = STATES.filter(([state]) => count(state) > 0).map(([state, words]) => `${count(state)} ${words}`);
  const trouble = count('failed') > 0 ? 'error' : count('needsConsent') + count('needsSignIn') > 0 && 'warning';
  const details = servers.map(({ name, detail }) => (detail ? `${name}: ${detail.split('\n', 1)[0]}` : name));
  return (
    <span className={`mcp small ${trouble || 'quiet'}`}>
      <Button look="plain" title={details.join('\n')} action={runCommand('showMcpServers')}>
        <Icon name={trouble || 'plug'} />
        <span className="ellipsis">MCP: {counts.join(', ')}</span>
      </Button>
    </span>
  );
}
