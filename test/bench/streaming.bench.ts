// The sidebar while a large file streams.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from '../editor/harness/ownBrowser';
import { inOrder, sampleFile } from '../support/replies';
import { figure, inTurn, percentile, ratio, report } from './support/figures';
import { openWithProbe, SETTLE_MS } from './support/steps';
import { MB, pacedWrite } from './support/streams';

const IDLE_MS = 4_000;
/** No multiple of a frame, so that keys fall on every part of one. */
const KEY_GAP_MS = 57;

test('streaming: bytes sent to the webview', async ({ editor, box, task }) => {
  const content = sampleFile(MB);
  const probe = await openWithProbe(editor, inOrder([pacedWrite(content)]));
  await editor.send('Write big.py.');
  await editor.button('Accept').click();
  await editor.says('All done.');
  await sleep(SETTLE_MS);
  box.expectFile('big.py', content);
  const bytes = await probe.evaluate((page) => page.bytes());
  assert.ok(bytes >= content.length, 'the probe missed some of the write');
  const name = 'Bytes to the webview, against the 1 MB written';
  report(task, ratio(name, 2, bytes / MB, Buffer.byteLength(content) / MB, 'MB'));
});

test.for([1, 4])('streaming: frames, keys and Stop with %i at once', async (atOnce, { editor, box, task }) => {
  // Longer than what is measured, so that Stop meets a stream at full flow.
  const reply = { ...pacedWrite(sampleFile(3 * MB)), end: 'hang' };
  const background = { ...pacedWrite(sampleFile(6 * MB)), end: 'hang' };
  const probe = await openWithProbe(editor, ({ told }) => (told.includes('background') ? background : reply));
  const arrived = () => probe.evaluate((page) => page.arrived.argumentCharacters);

  async function typeWhile(goesOn) {
    await editor.composer.click();
    await probe.evaluate((page) => page.startRecording());
    while (await goesOn()) {
      await editor.page.keyboard.press('a');
      await sleep(KEY_GAP_MS);
    }
    const { frames, keys } = await probe.evaluate((page) => page.stopRecording());
    assert.ok((await editor.composer.inputValue()).length >= keys.length, 'keys were lost');
    return { frame: percentile(frames, 0.95), usualFrame: percentile(frames, 0.5), key: percentile(keys, 0.95) };
  }

  async function idle() {
    await editor.newConversation();
    await sleep(SETTLE_MS);
    const end = performance.now() + IDLE_MS;
    return typeWhile(() => performance.now() < end);
  }

  async function endOthers() {
    for (let others = 1; others < atOnce; others++) {
      await editor.titleButton('Show Conversations');
      await editor.rows.filter({ hasText: 'Running' }).first().click();
      await editor.button('Stop').click();
    }
  }

  async function streaming() {
    for (let others = 1; others < atOnce; others++) {
      await editor.send('Write in the background.');
      await editor.cards('generating').waitFor();
      await editor.newConversation();
    }
    const goal = (await arrived()) + MB;
    await editor.send('Write big.py.');
    await editor.cards('generating').waitFor();
    const typed = await typeWhile(async () => (await arrived()) < goal);
    const seconds = (performance.now() - box.model.turns.at(-1).at) / 1000;
    await probe.evaluate((page) => page.timeStop());
    assert.ok((await arrived()) < goal + MB, 'the stream was nearly over before Stop');
    await editor.button('Stop').click();
    const stop = await probe.evaluate((page) => page.timed());
    const open = box.model.turns.slice(-atOnce, -1).filter(({ closedAt }) => !closedAt);
    assert.equal(open.length, atOnce - 1, 'the other conversations were not streaming');
    await endOthers();
    return { ...typed, seconds, stop };
  }

  const [quiet, busy] = await inTurn(5, idle, streaming);
  const load = atOnce === 1 ? 'while 1 MB streams' : `while ${atOnce} conversations stream`;
  const frames = ratio(`Frame time ${load}, against idle`, 2, busy.frame, quiet.frame, 'ms');
  report(
    task,
    { ...frames, detail: `${frames.detail}; 1 MB in ${figure(busy.seconds)} s` },
    ratio(`Key to paint ${load}, against idle`, 2, busy.key, quiet.key, 'ms'),
    {
      name: `Stop to canceled ${load}`,
      value: busy.stop / quiet.usualFrame,
      unit: 'frames',
      limit: 3,
      detail: `${figure(busy.stop)} ms`,
    },
  );
});
