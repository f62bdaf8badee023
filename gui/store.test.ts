import { expect, test } from 'vitest';
import { actions, emptySession } from '../core/session/slice';
import { pressShortcut } from './keyboard';
import { composerActions, toSaved } from './store/composerSlice';
import { listActions, selectListRows } from './store/listSlice';
import { receive } from './store/receiving';
import {
  selectAnnouncement,
  selectChangesByTurn,
  selectCompletions,
  selectIsIdle,
  selectIsWorking,
  selectRetryable,
  selectRows,
} from './store/selectors';
import { createStore } from './store/store';
import { askAgent, complete, loadEarlier, stop } from './store/thunks';

const START = [actions.turnStarted(), actions.replyStarted({ id: 'r', model: 'm', promptBytes: 0 })];
const says = (text) => actions.replyGrew({ text });

const show = (store, sessionId) =>
  store.dispatch(receive({ type: 'host', host: { ...store.getState().host, sessionId } }));

function sidebar(session = {}) {
  const posted = [];
  const store = createStore((message) => posted.push(message));
  const snapshot = (seq, fields = {}) =>
    store.dispatch(receive({ type: 'snapshot', seq, earlier: 0, session: { ...emptySession('s'), ...fields } }));
  const batch = (seq, list, sessionId = 's') =>
    store.dispatch(receive({ type: 'actions', sessionId, seq, actions: list }));
  show(store, 's');
  snapshot(0, session);
  return { store, posted, snapshot, batch, session: () => store.getState().session };
}

test('a batch is applied in order and drawn once', () => {
  const { store, batch, session } = sidebar();
  let draws = 0;
  store.subscribe(() => draws++);
  batch(0, [...START, says('a'), says('b')]);
  expect([session().reply.text, draws]).toEqual(['ab', 1]);
});

test('actions that were already seen are not applied twice', () => {
  const { batch, session, posted } = sidebar();
  batch(0, [...START, says('a')]);
  batch(2, [says('a'), says('b')]);
  batch(2, [says('a')]);
  batch(4, [says('c')]);
  expect([session().reply.text, posted]).toEqual(['abc', []]);
});

test('a gap asks once for a snapshot, and nothing is applied until it comes', () => {
  const { batch, snapshot, session, posted } = sidebar();
  batch(0, START);
  batch(3, [says('x')]);
  batch(2, [says('y')]);
  batch(9, [says('z')]);
  expect([session().reply.text, posted]).toEqual(['', [{ type: 'sync' }]]);
  snapshot(10);
  batch(10, [...START, says('a')]);
  expect(session().reply.text).toBe('a');
});

test('Stop shows at once, and batches still on their way cannot bring the turn back', () => {
  const { store, batch, snapshot, session, posted } = sidebar();
  batch(0, [...START, actions.replyGrew({ calls: [{ id: 'c', name: 'write_file', args: '{"pa' }] })]);
  store.dispatch(stop());
  batch(3, [actions.turnStarted()]);
  expect(session()).toMatchObject({ running: false, reply: { calls: [{ status: 'canceled' }] } });
  expect(posted).toEqual([{ type: 'intent', sessionId: 's', intent: { type: 'stop' } }]);
  snapshot(7);
  batch(7, START);
  expect(session().running).toBe(true);
});

test('a message can be sent before the agent has started', () => {
  const posted = [];
  const store = createStore((message) => posted.push(message));
  expect(selectIsIdle(store.getState())).toBe(true);
  store.dispatch(askAgent({ type: 'send', text: 'hi' }));
  expect(posted).toEqual([]);
  show(store, 'first');
  show(store, 'second');
  expect(posted).toEqual([{ type: 'intent', sessionId: 'first', intent: { type: 'send', text: 'hi' } }]);
});

test('a dead agent never looks busy', () => {
  const { store } = sidebar({ running: true });
  expect(selectIsWorking(store.getState())).toBe(true);
  store.dispatch(
    receive({ type: 'host', host: { sessionId: 's', agent: { state: 'dead', reason: 'Killed.' }, maxResumes: 8 } }),
  );
  expect(selectIsWorking(store.getState())).toBe(false);
});

test('settled entries are neither walked nor copied', () => {
  let reads = 0;
  const entry = {
    kind: 'reply',
    id: 'old',
    get calls() {
      reads++;
      return [];
    },
  };
  const { batch, session } = sidebar({ history: [entry] });
  const { history } = session();
  batch(0, [...START, says('a')]);
  expect(session().history).toBe(history);
  batch(3, [actions.replyEnded({ ending: { kind: 'normal' } }), actions.replySettled()]);
  expect([session().history.length, session().history[0] === entry, reads]).toEqual([2, true, 0]);
});

test('Undo names only the changes that still stand', () => {
  const change = (id, turn, file, undone = false) => ({ id, turn, file, path: file, added: 2, removed: 1, undone });
  const { store } = sidebar({
    history: ['t1', 't2'].map((id) => ({ kind: 'user', id, text: `ask ${id}` })),
    changes: [change('1', 't1', 'a'), change('2', 't1', 'b', true), change('3', 't2', 'a'), change('4', 't2', 'c')],
  });
  expect(selectChangesByTurn(store.getState())).toMatchObject([
    { prompt: 'ask t2', ids: ['3', '4'] },
    { prompt: 'ask t1', ids: ['1'] },
  ]);
});

test('a late answer to an older word is not offered', () => {
  const { store } = sidebar();
  const answer = (word, insert) => store.dispatch(receive({ type: 'completions', word, items: [{ insert }] }));
  store.dispatch(complete('@a'));
  store.dispatch(complete('@ab'));
  answer('@ab', '@abc.ts');
  answer('@a', '@ab-older.ts');
  expect(selectCompletions(store.getState())).toEqual([{ insert: '@abc.ts' }]);
  store.dispatch(complete('@abx'));
  expect(selectCompletions(store.getState())).toEqual([]);
});

test('text from the editor never replaces what is being typed', () => {
  const { store } = sidebar();
  for (const text of ['first', 'second']) store.dispatch(receive({ type: 'compose', sessionId: 's', text }));
  expect(store.getState().composer.unsent.text).toBe('first\nsecond');
});

test('what is still on its way from the conversation that was left changes nothing', () => {
  const { store, batch, snapshot, session, posted } = sidebar();
  show(store, 'other');
  snapshot(0, { running: true });
  batch(0, START);
  expect([session().running, posted]).toEqual([false, []]);
});

const unsentText = (store) => store.getState().composer.unsent.text;

test('each conversation keeps its own unsent message, across a reload too', () => {
  const { store } = sidebar();
  store.dispatch(composerActions.typed('for s'));
  show(store, 'other');
  expect(unsentText(store)).toBe('');
  store.dispatch(composerActions.typed('for other'));
  store.dispatch(receive({ type: 'compose', sessionId: 's', text: 'came back' }));

  const reloaded = createStore(() => {});
  reloaded.dispatch(composerActions.restored(toSaved(store.getState().composer)));
  reloaded.dispatch(composerActions.typed('typed early'));
  show(reloaded, 'other');
  expect(unsentText(reloaded)).toBe('for other\ntyped early');
  show(reloaded, 's');
  expect(unsentText(reloaded)).toBe('for s\ncame back');
});

test('the unsent message that version 0.1 saved goes to the conversation that reopens', () => {
  const store = createStore(() => {});
  store.dispatch(composerActions.restored({ text: 'from before', images: [], attachments: [] }));
  show(store, 's');
  expect(unsentText(store)).toBe('from before');
});

test('a conversation that has only an unsent message is listed until it is deleted', () => {
  const { store } = sidebar();
  store.dispatch(composerActions.typed('half a thought'));
  show(store, 'other');
  store.dispatch(listActions.opened());
  store.dispatch(receive({ type: 'list', search: '', rows: [] }));
  expect(selectListRows(store.getState())).toEqual([{ id: 's', title: 'half a thought', status: 'unsent' }]);
  store.dispatch(receive({ type: 'deleted', sessionId: 's' }));
  expect(selectListRows(store.getState())).toEqual([]);
});

test('while the list covers a conversation, no key accepts or stops anything in it', () => {
  const requests = [{ id: 'q', kind: 'call', callId: 'c', choices: [{ id: 'accept' }] }];
  const { store, posted } = sidebar({ running: true, requests });
  store.dispatch(listActions.opened());
  for (const key of ['accept', 'escape']) store.dispatch(pressShortcut(key));
  expect([posted, store.getState().list.open]).toEqual([[], false]);
  for (const key of ['accept', 'escape']) store.dispatch(pressShortcut(key));
  expect(posted.map(({ intent }) => intent)).toEqual([
    { type: 'answer', requestId: 'q', choice: 'accept' },
    { type: 'stop' },
  ]);
});

test('Retry is not offered where it would drop a waiting draft', () => {
  const history = [{ kind: 'user', id: 't', text: 'hi' }];
  expect(selectRetryable(sidebar({ history }).store.getState())?.id).toBe('t');
  expect(selectRetryable(sidebar({ history, drafts: [{ id: 'd' }] }).store.getState())).toBeUndefined();
});

const entries = (from, to) =>
  Array.from({ length: to - from }, (_, n) => ({ kind: 'user', id: `m${from + n}`, text: 'hi' }));

/** A sidebar that was opened on entries 4 and 5 of six. */
function paged() {
  const view = sidebar();
  const { dispatch, getState } = view.store;
  const open = (earlier, history, id = 's') => {
    show(view.store, id);
    dispatch(receive({ type: 'snapshot', seq: 0, earlier, session: { ...emptySession(id), history } }));
  };
  const page = (earlier, before, sessionId = 's') =>
    dispatch(receive({ type: 'page', sessionId, before, earlier, entries: entries(earlier, before) }));
  open(4, entries(4, 6));
  return { ...view, open, page, held: () => [getState().paging.earlier, view.session().history] };
}

test('a page is asked for once, and one that does not adjoin is dropped', () => {
  const { store, posted, page, held } = paged();
  store.dispatch(loadEarlier());
  store.dispatch(loadEarlier());
  expect(posted).toEqual([{ type: 'loadEarlier', sessionId: 's', before: 4 }]);
  page(0, 4, 'other');
  page(2, 4);
  page(2, 4);
  expect(held()).toEqual([2, entries(2, 6)]);
});

test('the snapshot after Stop keeps the loaded pages, and gives nothing new to draw', () => {
  const { store, open, page } = paged();
  page(2, 4);
  const rows = selectRows(store.getState());
  open(4, entries(4, 6));
  expect(selectRows(store.getState())).toBe(rows);
});

test.each([
  ['has grown', [5, entries(5, 7)], [4, entries(4, 7)]],
  ['has grown past a gap', [7, entries(7, 9)], [7, entries(7, 9)]],
  ['was rewound', [3, entries(3, 5)], [3, entries(3, 5)]],
  ['was rewritten', [5, entries(8, 9)], [5, entries(8, 9)]],
  ['is another', [5, entries(5, 7), 'other'], [5, entries(5, 7)]],
])('the history has no hole after a snapshot of a session that %s', (_, snapshot, expected) => {
  const { open, held } = paged();
  open(...snapshot);
  expect(held()).toEqual(expected);
});

test('a snapshot takes away a Redo that has been used in another window', () => {
  const { open, held } = paged();
  const note = { kind: 'note', id: 'n', tone: 'info', forUser: 'Undid 1 change.' };
  open(4, [{ ...note, redo: [] }, ...entries(5, 6)]);
  open(4, [note, ...entries(5, 6)]);
  expect(held()).toEqual([4, [note, ...entries(5, 6)]]);
});

test('a rewind to a message that is not held asks for a snapshot', () => {
  const { batch, posted } = paged();
  batch(0, [actions.rewound({ messageId: 'm1', draftIds: [], trim: {} })]);
  expect(posted).toEqual([{ type: 'sync' }]);
});

test('deltas and steps change neither the rows nor what a screen reader is told', () => {
  const { store, batch } = paged();
  batch(0, START);
  const [rows, told] = [selectRows(store.getState()), selectAnnouncement(store.getState())];
  batch(2, [says('a'), actions.waitChanged({ wait: { kind: 'firstToken', since: 0 } })]);
  expect(selectRows(store.getState())).toBe(rows);
  expect(selectAnnouncement(store.getState())).toBe(told);
});
