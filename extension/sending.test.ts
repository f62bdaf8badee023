import { setImmediate } from 'node:timers/promises';
import { expect } from 'vitest';
import { composerActions } from '../gui/store/composerSlice';
import { sendUnsent } from '../gui/store/thunks';
import { test } from '../test/support/fakeWindow';
import { call, DONE, inOrder } from '../test/support/replies';

const ATTACHED = {
  images: [{ mediaType: 'image/png', data: 'UE5H' }],
  attachments: [{ kind: 'selection', label: 'a.ts:1-2', text: 'picked' }],
};
const WRITE = call('write_file', { path: 'login.html', content: 'text\n' });

function type({ store }, text, attached = ATTACHED) {
  store.dispatch(composerActions.composed({ text, ...attached }));
  store.dispatch(sendUnsent());
}
const unsent = ({ store }) => store.getState().composer.unsent;
const untilDone = ({ session }) =>
  expect.poll(() => !session().running && session().history.at(-1)?.text).toBe(DONE.text);

test.for([
  ['/plan add a login page', 'all'],
  ['/PLAN\nadd a login page', 'plan'],
  ['/new /plan add a login page', 'all'],
])('%j in mode "%s" sends its text and attachments, and writes nothing', async ([text, mode], { box, openWindow }) => {
  const turns = await box.serve(inOrder([WRITE]));
  const window = await openWindow({ settings: { 'holdfast.approve': 'all' } });
  window.tell({ type: 'choose', mode });
  type(window, text);
  await untilDone(window);
  expect(window.session().history[0]).toMatchObject({ text: 'add a login page', ...ATTACHED });
  expect([turns.length, window.session().inForce.mode, box.list()]).toEqual([2, 'plan', []]);
});

test('/plan with text during a turn stops that turn from writing', async ({ box, openWindow }) => {
  async function plan() {
    type(window, '/plan think first');
    await expect.poll(() => window.session().queued).toHaveLength(1);
  }
  await box.serve(inOrder([{ ...DONE, onSent: plan }, WRITE]));
  const window = await openWindow({ settings: { 'holdfast.approve': 'all' } });
  window.send();
  await expect.poll(() => window.session().history.length).toBe(5);
  expect(box.list()).toEqual([]);
});

test('a prompt file with the name of a command gets the text, and /plan still only reads', async ({
  box,
  openWindow,
}) => {
  box.write('.holdfast/prompts/plan.md', 'Make a plan for $ARGUMENTS.');
  const turns = await box.serve(inOrder([WRITE]));
  const window = await openWindow({ settings: { 'holdfast.approve': 'all' } });
  type(window, '/plan the login');
  await untilDone(window);
  expect(turns[0].told).toContain('Make a plan for the login.');
  expect(box.list()).not.toContain('login.html');
});

test('an image alone is sent, and commands leave in the composer what they do not use', async ({ box, openWindow }) => {
  const turns = await box.serve(() => DONE);
  const window = await openWindow();
  const first = window.host().sessionId;
  type(window, '', { images: ATTACHED.images });
  await untilDone(window);
  expect(turns[0].rawBody).toContain('UE5H');
  expect(Object.keys(await window.list())).toEqual(['An image']);

  async function run(command) {
    type(window, command);
    await expect.poll(() => unsent(window)).toEqual({ text: '', ...ATTACHED });
  }
  await run('/compact the API names');
  await expect
    .poll(() => window.session().history.flatMap(({ forUser }) => forUser ?? []))
    .toEqual(['For the summary: the API names', 'Compacted the conversation.']);
  await run('/plan');
  await run('/history needle');
  expect(window.store.getState().list).toMatchObject({ open: true, search: 'needle' });
  await run('/new');
  expect(window.host().sessionId).not.toBe(first);

  type(window, '/model and then this');
  await expect.poll(() => unsent(window)).toEqual({ text: 'and then this', ...ATTACHED });
});

test('what goes back to the composer waits for a sidebar that was closed', async ({ box, openWindow }) => {
  await box.serve(() => DONE);
  const window = await openWindow();
  type(window, '/plan');
  window.closeSidebar();
  await setImmediate();
  expect(unsent(window).images).toEqual([]);
  window.reopenSidebar();
  await expect.poll(() => unsent(window)).toEqual({ text: '', ...ATTACHED });
});

test('mistyped settings fall back to their defaults', async ({ box, openWindow }) => {
  await box.serve(inOrder([]));
  const window = await openWindow({ settings: { 'holdfast.approve': 'Auto', 'holdfast.maxSteps': 0 } });
  type(window, 'Go.');
  await untilDone(window);
  await expect.poll(() => window.session().inForce.mode).toBe('ask');
});

test("the model's key is hidden in a selection and in a mention, from the first message on", async ({
  box,
  openWindow,
}) => {
  const key = 'dummy-key-0123456789abcdef';
  box.write('config.json', key);
  const turns = await box.serve(inOrder([]));
  const secrets = new Map([[`key openai-compatible ${new URL(box.model.url).origin}`, key]]);
  const window = await openWindow({ secrets });
  type(window, 'See @config.json', { attachments: [{ kind: 'selection', label: 'config.json:1', text: key }] });
  await untilDone(window);
  expect([turns[0].headers.authorization, window.session().history[0].attachments.length]).toEqual([
    `Bearer ${key}`,
    2,
  ]);
  expect(turns[0].rawBody + JSON.stringify(window.session())).not.toContain(key);
});
