// States that the journeys' editor does not reach: it trusts every workspace, and its model's window is large.
import { renderToStaticMarkup } from 'react-dom/server';
import { Provider } from 'react-redux';
import { expect, test } from 'vitest';
import { emptySession } from '../../core/session/slice';
import { receive } from '../store/receiving';
import { createStore } from '../store/store';
import { App } from './App';
import { CallCard } from './calls/CallCard';
import { Markdown } from './transcript/Markdown';

const markupOf = (element, store = createStore(() => {})) =>
  renderToStaticMarkup(<Provider store={store}>{element}</Provider>);

function draw({ host = {}, session = {}, page }) {
  const store = createStore(() => {});
  store.dispatch(
    receive({ type: 'host', host: { ...store.getState().host, sessionId: 's', agent: { state: 'ready' }, ...host } }),
  );
  store.dispatch(receive({ type: 'snapshot', seq: 0, earlier: 0, session: { ...emptySession('s'), ...session } }));
  if (page) store.dispatch(receive({ type: 'openPage', request: { page } }));
  return markupOf(<App />, store);
}

test.each([
  ['Manage trust', { host: { trusted: false } }],
  ['Summarising the conversation', { session: { running: true, wait: { kind: 'compacting', since: 0 } } }],
])('"%s" shows only when it applies', (text, state) => {
  expect(draw(state)).toContain(text);
  expect(draw({})).not.toContain(text);
});

test.each([
  ['code', `\`\`\`js\n${'const a = 1;\n'.repeat(80_000)}`],
  ['one line', 'word '.repeat(200_000)],
])('a megabyte of %s draws only its start and end', (_, text) => {
  const markup = markupOf(<Markdown text={`${text}last`} />);
  expect(markup).toMatch(/more characters.*last/s);
  expect(markup.length).toBeLessThan(50_000);
});

test('a command that fails shows its output, without the line for the model', () => {
  const result = {
    text: 'port in use\n[Exit code 1]',
    summary: 'Exit code 1',
    unsuccessful: true,
    command: { output: 'port in use' },
  };
  const markup = markupOf(<CallCard call={{ id: 'c', name: 'run_command', args: '{}', status: 'done', result }} />);
  expect(markup).toContain('<span>port in use</span>');
});

test('an approval behind a page is announced on that page', () => {
  const requests = [{ id: 'q', kind: 'call', callId: 'c', title: 'Approval needed: Run', choices: [] }];
  const alert = /role="alert".*Approval needed: Run.*Show it/s;
  expect(draw({ session: { running: true, requests }, page: 'models' })).toMatch(alert);
  expect(draw({ session: { running: true, requests } })).not.toMatch(alert);
});
