// What a user of the sidebar waits for, against a view that is only a text box and a button.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { test } from '../editor/harness/ownBrowser';
import { endExtensionHosts, ownEditor } from '../editor/harness/window';
import { DONE } from '../support/replies';
import { inTurn, ratio, report } from './support/figures';
import { SETTLE_MS } from './support/steps';

const WINDOW_SETTLES_MS = 3_000;
const settings = { 'test.bareView': true };

/** Runs in every frame. It notes the time of each click, and of the first frame that is drawn with a text box. */
function stampTimes() {
  const now = () => performance.timeOrigin + performance.now();
  const looking = setInterval(() => {
    // A webview writes its document anew, which drops the listeners that were added before.
    addEventListener('click', stampClick, true);
    if (window === top || !document.querySelector('textarea:enabled')) return;
    clearInterval(looking);
    requestAnimationFrame(() => Object.assign(window, { drawnAt: now() }));
  }, 4);
  function stampClick({ timeStamp }) {
    window.clickedAt = performance.timeOrigin + timeStamp;
  }
}

const viewOf = (editor, name) =>
  editor.page
    .frameLocator(`iframe.webview[src*=${name === 'Bare' ? 'helper' : 'holdfast'}]`)
    .frameLocator('#active-frame');
const stamp = (view, name) => view.locator('body').evaluate((_, key) => window[key], name);

test('sidebar: from opening it to typing', { timeout: 600_000 }, async ({ editor, task }) => {
  await editor.page.addInitScript(stampTimes);
  await editor.open({ script: () => DONE, settings });
  const address = editor.page.url();

  const opening = (name) => async () => {
    await editor.showView('Explorer');
    await editor.page.goto('about:blank');
    endExtensionHosts(ownEditor());
    await editor.page.goto(address);
    await editor.page.locator('.activitybar').getByRole('tab', { name }).waitFor();
    await sleep(WINDOW_SETTLES_MS);
    expect(editor.agents()).toEqual([]);
    await editor.showView(name);
    const view = viewOf(editor, name);
    await view.getByRole('textbox', { name: 'Message' }).fill('Typed.');
    await expect.poll(() => stamp(view, 'drawnAt')).toBeDefined();
    return { ms: (await stamp(view, 'drawnAt')) - (await editor.page.evaluate('window.clickedAt')) };
  };
  const [ours, bare] = await inTurn(11, opening('Holdfast'), opening('Bare'));
  report(task, ratio('Sidebar: from opening to typing, against a bare view', 3, ours.ms, bare.ms, 'ms'));
});

test('sidebar: from Send to the request', async ({ editor, task }) => {
  await editor.page.addInitScript(stampTimes);
  const turns = await editor.open({ script: () => DONE, settings });

  const sending = (name) => async () => {
    await editor.showView(name);
    const [view, before] = [viewOf(editor, name), turns.length];
    await view.getByRole('textbox', { name: 'Message' }).fill('Go on.');
    await sleep(SETTLE_MS);
    await view.getByRole('button', { name: 'Send', exact: true }).click();
    await sleep(SETTLE_MS);
    await expect.poll(() => turns.length).toBe(before + 1);
    return { ms: performance.timeOrigin + turns.at(-1).at - (await stamp(view, 'clickedAt')) };
  };
  const [ours, bare] = await inTurn(21, sending('Holdfast'), sending('Bare'));
  report(task, ratio('Sidebar: from Send to the request, against a bare view', 4, ours.ms, bare.ms, 'ms'));
});
