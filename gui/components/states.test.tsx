// States that the journeys' editor does not reach: it trusts every workspace, and its model's window is large.
import { renderToStaticMarkup } from 'react-dom/server';
import { Provider } from 'react-redux';
import { expect, test } from 'vitest';
import { emptySession } from '../../core/session/slice';
import { createStore } from '../store/store';
import { receive } from '../store/thunks';
import { App } from './App';

function draw({ host = {}, session = {} }) {
  const store = createStore(() => {});
  store.dispatch(receive({ type: 'host', host: { ...store.getState().host, agent: { state: 'ready' }, ...host } }));
  store.dispatch(receive({ type: 'snapshot', seq: 0, earlier: 0, session: { ...emptySession('s'), ...session } }));
  return renderToStaticMarkup(
    <Provider store={store}>
      <App />
    </Provider>,
  );
}

test.each([
  ['Manage trust', { host: { trusted: false } }],
  ['Summarising the conversation', { session: { running: true, wait: { kind: 'compacting', since: 0 } } }],
])('"%s" shows only when it applies', (text, state) => {
  expect(draw(state)).toContain(text);
  expect(draw({})).not.toContain(text);
});
