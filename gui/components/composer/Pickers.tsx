import type { ReactNode } from 'react';
import type { Mode } from '../../../core/protocol/settings';
import { EFFORTS } from '../../../core/session/choices';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { askEditor, runCommand } from '../../store/thunks';
import { Button, Icon } from '../controls';

const MODES: Record<Mode, { label: string; effect: string }> = {
  plan: { label: 'Plan', effect: 'Nothing can be changed' },
  ask: { label: 'Ask', effect: 'Writes and commands ask first' },
  edits: { label: 'Edits', effect: 'Ordinary writes go ahead; commands ask first' },
  auto: { label: 'Auto', effect: 'Ordinary writes go ahead; commands run in a sandbox' },
  all: { label: 'All', effect: 'Nothing asks first' },
};

/** Shows the mode that the host reports, so it never claims one that is not in force. */
export function ModePicker(): ReactNode {
  const dispatch = useAppDispatch();
  const mode = useAppSelector((state) => state.host.mode);
  return (
    <span className="mode quiet small">
      <select
        aria-label="Mode"
        title={MODES[mode].effect}
        value={mode}
        onChange={(event) => dispatch(askEditor({ type: 'setMode', mode: event.target.value as Mode }))}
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
  const model = useAppSelector((state) => state.host.model?.label);
  const name = model === undefined ? 'Pick a model' : `Model: ${model}`;
  return (
    <Button look="plain" aria-label={name} title={name} action={runCommand('pickModel')}>
      <span className="ellipsis quiet small">{model ?? 'Pick a model'}</span>
      <Icon name="chevron-down" />
    </Button>
  );
}

/** A model that lacks the level gets the nearest one that it has. */
export function EffortPicker(): ReactNode {
  const dispatch = useAppDispatch();
  const model = useAppSelector((state) => state.host.model);
  if (!model || model.scripted) return null;
  return (
    <span className="mode quiet small">
      <select
        aria-label="Reasoning effort"
        value={model.effort ?? ''}
        onChange={({ target }) =>
          dispatch(askEditor({ type: 'setEffort', effort: EFFORTS.find((level) => level === target.value) }))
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
