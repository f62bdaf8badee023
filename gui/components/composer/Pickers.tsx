import type { ReactNode } from 'react';
import type { McpStatus } from '../../../core/protocol/setUp';
import type { Mode } from '../../../core/session/choices';
import { EFFORTS } from '../../../core/session/choices';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { askAgent, runCommand } from '../../store/thunks';
import { Button, Icon, LongName } from '../controls';

const MODES: Record<Mode, { label: string; effect: string }> = {
  plan: { label: 'Plan', effect: 'Nothing can be changed' },
  ask: { label: 'Ask', effect: 'Writes and commands ask first' },
  edits: { label: 'Edits', effect: 'Ordinary writes go ahead; commands ask first' },
  auto: { label: 'Auto', effect: 'Ordinary writes go ahead; commands run in a sandbox' },
  all: { label: 'All', effect: 'Nothing asks first' },
};
/** Trouble first, so that a narrow sidebar cuts the good news. */
const STATES: [McpStatus['state'], string][] = [
  ['failed', 'failed'],
  ['needsConsent', 'awaiting consent'],
  ['needsSignIn', 'awaiting sign-in'],
  ['starting', 'starting'],
  ['ready', 'ready'],
  ['off', 'off'],
];

/** Shows the mode that the agent reports, so it never claims one that is not in force. */
export function ModePicker(): ReactNode {
  const dispatch = useAppDispatch();
  const mode = useAppSelector((state) => state.session.inForce?.mode);
  if (!mode) return <span className="mode" />;
  return (
    <span className="mode quiet small">
      <select
        aria-label="Mode"
        title={MODES[mode].effect}
        value={mode}
        onChange={(event) => dispatch(askAgent({ type: 'choose', mode: event.target.value as Mode }))}
      >
        {Object.entries(MODES).map(([value, { label, effect }]) => (
          <option key={value} value={value} title={effect}>
            {label}
          </option>
        ))}
      </select>
      <Icon name="chevron-down" />
    </span>
  );
}

export function ModelPicker(): ReactNode {
  const model = useAppSelector((state) => state.session.inForce?.model?.label);
  const name = model === undefined ? 'Pick a model' : `Model: ${model}`;
  return (
    <Button look="plain" aria-label={name} title={name} action={runCommand('pickModel')}>
      <span className="model-name quiet small">
        <LongName name={model ?? 'Pick a model'} kept={9} />
      </span>
      <Icon name="chevron-down" />
    </Button>
  );
}

/** A model that lacks the level gets the nearest one that it has. */
export function EffortPicker(): ReactNode {
  const dispatch = useAppDispatch();
  const model = useAppSelector((state) => state.session.inForce?.model);
  if (model?.state !== 'listed') return null;
  return (
    <span className="mode quiet small">
      <select
        aria-label="Reasoning effort"
        value={model.effort ?? ''}
        onChange={({ target }) =>
          dispatch(askAgent({ type: 'choose', effort: EFFORTS.find((level) => level === target.value) ?? 'default' }))
        }
      >
        <option value="">Effort: default</option>
        {EFFORTS.map((level) => (
          <option key={level} value={level}>
            Effort: {level}
          </option>
        ))}
      </select>
      <Icon name="chevron-down" />
    </span>
  );
}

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
