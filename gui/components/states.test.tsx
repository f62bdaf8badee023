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

function draw({ host = {}, session = {} }) {
  const store = createStore(() => {});
  store.dispatch(
    receive({ type: 'host', host: { ...store.getState().host, sessionId: 's', agent: { state: 'ready' }, ...host } }),
  );
  store.dispatch(receive({ type: 'snapshot', seq: 0, earlier: 0, session: { ...emptySession('s'), ...session } }));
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

test.each([
  ['in the foreground', '[Exit code 1]'],
  ['in the background', '[Exit code 1. Use command_output with id "1" to read more or to stop it.]'],
])('a command that fails %s shows its output, without the line for the model', (_, told) => {
  const result = { text: `port in use\n${told}`, summary: 'Exit code 1', unsuccessful: true };
  const markup = markupOf(
    <CallCard call={{ id: 'c', name: 'run_command', args: '{"command":"serve"}', status: 'done', result }} />,
  );
  expect(markup).toContain('<span>port in use</span>');
});
