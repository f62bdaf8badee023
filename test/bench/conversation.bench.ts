// What a long conversation costs, against a short or an empty one.

import { setTimeout as sleep } from 'node:timers/promises';
import { openSession } from '../../core/journal/sessions';
import { actions } from '../../core/session/slice';
import { test } from '../editor/harness/ownBrowser';
import { ownProfile } from '../editor/harness/window';
import { DONE } from '../support/replies';
import { LONG, lastWords, storeConversation } from './support/conversations';
import { figure, inTurn, ratio, report } from './support/figures';
import { openWithProbe, SETTLE_MS } from './support/steps';

const DELTA = 'Sixteen letters ';

test("delta: in the agent's store", async ({ box, task, onTestFinished }) => {
  const count = 5_000;
  const side = (messages) => {
    const id = storeConversation(box.home, box.workspace, messages);
    const store = openSession({ home: box.home, roots: [box.workspace] }, id);
    store.dispatch(actions.replyStarted({ id: 'streaming', model: 'scripted' }));
    onTestFinished(() => store.close());
    return () => {
      const started = performance.now();
      for (let n = 0; n < count; n++) store.dispatch(actions.replyGrew({ text: DELTA }));
      return { microseconds: ((performance.now() - started) * 1000) / count };
    };
  };
  const [long, empty] = await inTurn(9, side(LONG), side(0));
  const name = 'Delta in the agent: 5,000 messages, against none';
  report(task, ratio(name, 1.5, long.microseconds, empty.microseconds, 'µs'));
});

test('delta: in the sidebar', async ({ editor, box, task }) => {
  const title = storeConversation(ownProfile().home, box.workspace, LONG);
  const probe = await openWithProbe(editor, () => DONE);
  const devTools = await editor.page.context().newCDPSession(editor.page);
  await devTools.send('Performance.enable', { timeDomain: 'threadTicks' });

  async function readMeters() {
    const { metrics } = await devTools.send('Performance.getMetrics');
    const seconds = metrics.find(({ name }) => name === 'TaskDuration').value;
    return { ms: seconds * 1000, deltas: await probe.evaluate(({ arrived }) => arrived.deltas) };
  }

  // The model reads the meters, because waiting on the page would itself keep the page busy.
  async function streamReply() {
    const readings = new Promise((resolve) =>
      box.model.setScript(async () => {
        await sleep(SETTLE_MS);
        const before = await readMeters();
        return { text: DELTA.repeat(30), pace: 40, onSent: async () => resolve([before, await readMeters()]) };
      }),
    );
    await editor.send('Go on.');
    const [before, after] = await readings;
    await editor.button('Stop').waitFor({ state: 'hidden' });
    return { ms: (after.ms - before.ms) / (after.deltas - before.deltas) };
  }

  async function inEmpty() {
    await editor.newConversation();
    return streamReply();
  }

  async function inLong() {
    await editor.newConversation();
    await (await editor.listed(title)).click();
    await editor.says(DELTA.trim());
    return streamReply();
  }

  // The long conversation is the one that is open. This reply warms the page up.
  await editor.says(lastWords(LONG));
  await streamReply();
  const [empty, long] = await inTurn(9, inEmpty, inLong);
  report(task, ratio('Delta in the sidebar: 5,000 messages, against none', 1.5, long.ms, empty.ms, 'ms'));
});

test('opening: time and DOM size', async ({ editor, box, task }) => {
  const sizes = [LONG, LONG / 10, 10];
  const titles = sizes.map((messages) => storeConversation(ownProfile().home, box.workspace, messages));
  const probe = await openWithProbe(editor, () => DONE);

  const opening = (messages, index) => async () => {
    await editor.newConversation();
    const item = await editor.listed(titles[index]);
    await item.hover();
    await probe.evaluate((page, text) => page.timeOpening(text), lastWords(messages));
    await item.click();
    const ms = await probe.evaluate((page) => page.timed());
    await sleep(SETTLE_MS);
    return { ms, elements: await editor.view.locator('body *').count() };
  };

  const [long, medium, short] = await inTurn(9, ...sizes.map(opening));
  const dom = ratio('DOM size: 5,000 messages, against 500', 1.1, long.elements, medium.elements, 'elements');
  report(task, ratio('Opening: 5,000 messages, against 10', 3, long.ms, short.ms, 'ms'), {
    ...dom,
    detail: `${dom.detail}; ${figure(short.elements)} with 10`,
  });
});
