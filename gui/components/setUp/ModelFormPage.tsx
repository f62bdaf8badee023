import { type FormEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import type { FormTask } from '../../../core/protocol/setUp';
import type { FormState } from '../../store/setUpSlice';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { askSetUp, cancelTask, changeFields, dropForm, startTask } from '../../store/thunks';
import { Button, Icon, Notice, SubmitButton } from '../controls';
import { Page } from './Page';

const DOING: Record<FormTask['kind'], string> = {
  list: 'Asking for the models…',
  test: 'Waiting for the model…',
  save: 'Saving…',
};

export function ModelFormPage({ form }: { form: FormState }): ReactNode {
  const dispatch = useAppDispatch();
  const { providers, models } = useAppSelector((state) => state.setUp);
  // It lives only as long as this form is on screen.
  const [key, setKey] = useState('');
  const { fields, task } = form;
  const provider = providers.find(({ name }) => name === fields.provider);
  const extras = models?.find(({ id }) => id === fields.id)?.extras;
  useEffect(() => () => dispatch(cancelTask()), [dispatch]);

  function changeProvider(name: string): void {
    // One provider's key and address must not go to another.
    setKey('');
    dispatch(changeFields({ provider: name, baseUrl: '' }));
  }

  function changeKey(typed: string): void {
    setKey(typed);
    dispatch(cancelTask());
  }

  function save(event: FormEvent): void {
    event.preventDefault();
    dispatch(startTask('save', key));
  }

  return (
    <Page title={fields.id ? 'Edit a model' : 'Add a model'}>
      <form onSubmit={save}>
        <label className="field">
          Provider
          <select
            data-first={form.wantsKey ? undefined : true}
            value={fields.provider}
            onChange={(event) => changeProvider(event.target.value)}
          >
            {!provider && <option>{fields.provider}</option>}
            {providers.map(({ name, label }) => (
              <option key={name} value={name}>
                {label}
              </option>
            ))}
          </select>
        </label>
        {provider?.hasAddress !== false && (
          <>
            <div className="field">
              <label className="field">
                Address
                <input
                  spellCheck={false}
                  aria-describedby="address-hint"
                  value={fields.baseUrl}
                  onChange={(event) => dispatch(changeFields({ baseUrl: event.target.value }))}
                />
              </label>
              <p id="address-hint" className="quiet small">
                {provider?.defaultUrl
                  ? `Leave it empty for ${provider.defaultUrl}`
                  : 'It starts with http:// or https://'}
              </p>
            </div>
            <KeyField form={form} value={key} onChange={changeKey} />
          </>
        )}
        <ModelField form={form} typedKey={key} />
        {extras && <p className="quiet small">Also kept: {extras}</p>}
        <div className="buttons">
          <SubmitButton>Save</SubmitButton>
          <Button action={task?.kind === 'test' ? cancelTask() : startTask('test', key)}>
            {task?.kind === 'test' ? 'Cancel the test' : 'Test'}
          </Button>
          <Button look="link" action={dropForm()}>
            Discard changes
          </Button>
        </div>
        <Progress form={form} of={['test', 'save']} />
      </form>
    </Page>
  );
}

function ModelField({ form, typedKey }: { form: FormState; typedKey: string }): ReactNode {
  const dispatch = useAppDispatch();
  const { fields, names, task } = form;
  const change = (model: string): void => dispatch(changeFields({ model }));
  return (
    <div className="field">
      <label className="field">
        Model
        <input spellCheck={false} value={fields.model} onChange={(event) => change(event.target.value)} />
      </label>
      <div className="links">
        <Button look="link" action={task?.kind === 'list' ? cancelTask() : startTask('list', typedKey)}>
          {task?.kind === 'list' ? 'Stop asking' : "List the server's models"}
        </Button>
      </div>
      {names.length > 0 && (
        <select
          aria-label="The server's models"
          value={names.includes(fields.model) ? fields.model : ''}
          onChange={(event) => change(event.target.value)}
        >
          <option value="" disabled>
            Pick one
          </option>
          {names.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
      <Progress form={form} of={['list']} />
    </div>
  );
}

/** How the tasks of these kinds are going, next to the button that starts them. */
function Progress({ form: { task, report }, of }: { form: FormState; of: FormTask['kind'][] }): ReactNode {
  return (
    <div role="status">
      {task && of.includes(task.kind) && (
        <p className="with-icon quiet">
          <Icon name="loading" spin /> {DOING[task.kind]}
        </p>
      )}
      {report && of.includes(report.kind) && (
        <div ref={bringIntoView}>
          <Notice tone={report.tone} text={report.text} />
        </div>
      )}
    </div>
  );
}

function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

interface KeyFieldProps {
  form: FormState;
  value: string;
  onChange(key: string): void;
}

/** Says whether the address has a key. A stored key is never shown, and the box for another opens on request. */
function KeyField({ form: { fields, storedKey, wantsKey }, value, onChange }: KeyFieldProps): ReactNode {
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
