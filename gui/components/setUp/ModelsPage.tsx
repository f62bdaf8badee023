import type { ReactNode } from 'react';
import type { ListedModel } from '../../../core/protocol/setUp';
import { useAppSelector } from '../../store/store';
import { askSetUp, openPage } from '../../store/thunks';
import { Button, Icon } from '../controls';
import { Page } from './Page';

export function ModelsPage(): ReactNode {
  const models = useAppSelector((state) => state.setUp.models);
  return (
    <Page title="Models">
      {!models?.length && <p className="quiet">{models ? 'No model is set up.' : 'Loading'}</p>}
      <ul className="page-rows">
        {models?.map((model, index) => (
          <ModelRow key={model.id} model={model} isDefault={index === 0} />
        ))}
      </ul>
      <div className="buttons">
        <Button look="primary" data-first action={openPage({ page: 'newModel' })}>
          Add a model
        </Button>
        <Button look="link" action={askSetUp({ type: 'openSettings', setting: 'holdfast.models' })}>
          Limits and headers
        </Button>
      </div>
    </Page>
  );
}

function ModelRow({
  model: { id, form, label, place, extras, hasKey, inUse },
  isDefault,
}: {
  model: ListedModel;
  isDefault: boolean;
}): ReactNode {
  return (
    <li>
      <h2>{label}</h2>
      <p className="quiet small">{place}</p>
      {extras && <p className="quiet small">{extras}</p>}
      <p className="with-icon small">
        <Icon name="key" /> {hasKey ? 'A key is stored' : 'No key is stored'}
      </p>
      <div className="links">
        {inUse ? (
          <strong>In use</strong>
        ) : (
          <Button look="link" aria-label={`Use ${label}`} action={askSetUp({ type: 'pick', id })}>
            Use
          </Button>
        )}
        {isDefault ? (
          <span className="quiet" title="New conversations begin with it">
            Default
          </span>
        ) : (
          <Button look="link" aria-label={`Make default: ${label}`} action={askSetUp({ type: 'makeDefault', id })}>
            Make default
          </Button>
        )}
        <Button look="link" aria-label={`Edit ${label}`} action={openPage({ page: 'edit', form })}>
          Edit
        </Button>
        <Button look="link" aria-label={`Remove ${label}`} action={askSetUp({ type: 'remove', id })}>
          Remove…
        </Button>
      </div>
    </li>
  );
}
