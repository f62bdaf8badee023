import { type ReactNode, useEffect, useRef, useState } from 'react';
import { askSetUp } from '../../store/settingUp';
import type { FormState } from '../../store/setUpSlice';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { Button, Icon } from '../controls';

interface KeyFieldProps {
  form: FormState;
  value: string;
  onChange(key: string): void;
}

/** Says whether the address has a key. A stored key is never shown, and the box for another opens on request. */
export function KeyField({ form: { fields, storedKey, wantsKey }, value, onChange }: KeyFieldProps): ReactNode {
  const dispatch = useAppDispatch();
  const agentReady = useAppSelector((state) => state.host.agent.state === 'ready');
  const [replacing, setReplacing] = useState(false);
  const box = useRef<HTMLInputElement>(null);
  const { provider, baseUrl } = fields;
  const stored = storedKey === 'stored';
  const showsBox = !stored || replacing || wantsKey || value !== '';

  useEffect(() => {
    if (agentReady) dispatch(askSetUp({ type: 'keyState', server: { provider, baseUrl } }));
  }, [dispatch, agentReady, provider, baseUrl]);
  useEffect(() => {
    if (replacing) box.current?.focus();
  }, [replacing]);

  return (
    <div className="field">
      {showsBox ? (
        <label className="field">
          {stored ? 'New API key' : 'API key'}
          <input
            ref={box}
            type="password"
            autoComplete="off"
            aria-describedby="key-state"
            data-first={wantsKey || undefined}
            value={value}
            onChange={(event) => onChange(event.target.value)}
          />
        </label>
      ) : (
        <p>API key</p>
      )}
      <p id="key-state" className="with-icon quiet small">
        <Icon name="key" /> {KEY_STATES[storedKey]}
      </p>
      {stored && (
        <div className="links">
          {!showsBox && (
            <Button look="link" action={() => setReplacing(true)}>
              Replace the key…
            </Button>
          )}
          <Button look="link" action={askSetUp({ type: 'removeKey', server: { provider, baseUrl } })}>
            Remove the key…
          </Button>
        </div>
      )}
    </div>
  );
}

const KEY_STATES: Record<FormState['storedKey'], string> = {
  unknown: 'Looking for a stored key…',
  stored: 'A key is stored for this address.',
  none: 'No key is stored for this address.',
};
