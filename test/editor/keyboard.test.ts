import { expect } from 'vitest';
import { createSession } from '../../core/journal/sessions';
import { actions } from '../../core/session/slice';
import { call, inOrder } from '../support/replies';
import { cutOnce, FILE } from './harness/calculator';
import { testInNewWindow } from './harness/journey';
import { ownProfile } from './harness/window';

const ENTRIES = 2_000;
const MOST_ELEMENTS = 1_500;

/** As docs/using.md gives them. */
const KEYS = {
  focus: process.platform === 'darwin' ? 'Control+Meta+h' : 'Control+Alt+h',
  accept: 'ControlOrMeta+Alt+y',
  reject: 'ControlOrMeta+Alt+n',
  continue: 'ControlOrMeta+Alt+Enter',
};

function writeLongJournal(box) {
  const store = createSession({ home: ownProfile().home, roots: [box.workspace] });
  for (let n = 0; n < ENTRIES; n++)
    store.dispatch(actions.userSpoke({ kind: 'user', id: `m${n}`, text: `Entry ${n}.` }));
  store.close();
}

testInNewWindow(
  'a long conversation is carried on, and read to its start, by keyboard alone',
  { timeout: 300_000 },
  async ({ editor, box }) => {
    const { keyboard } = editor.page;
    const transcript = editor.view.getByRole('region', { name: 'Conversation' });
    const hasFocus = (control) => control.evaluate((element) => document.hasFocus() && element.matches(':focus'));
    const announces = (text) => editor.view.getByRole('status').getByText(text).waitFor();
    async function tabBackTo(control) {
      for (let presses = 0; presses < 15 && !(await hasFocus(control)); presses++) await keyboard.press('Shift+Tab');
      expect(await hasFocus(control)).toBe(true);
    }
    async function say(text) {
      await keyboard.type(text);
      await keyboard.press('Enter');
    }

    writeLongJournal(box);
    const script = inOrder(
      [call('run_command', { command: 'mkdir unwanted' }), { text: 'Thinking aloud', end: 'hang' }],
      cutOnce(),
    );
    const turns = await editor.open({ script });
    await editor.says(`Entry ${ENTRIES - 1}.`);
    await keyboard.press(KEYS.focus);
    await expect.poll(() => hasFocus(editor.composer)).toBe(true);

    const input = await editor.page.context().newCDPSession(editor.page);
    await input.send('Input.imeSetComposition', { text: 'だんどう', selectionStart: 4, selectionEnd: 4 });
    await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
    await input.send('Input.insertText', { text: '弾道' });
    await say(' calculator');
    await announces('Approval needed: Run');
    expect(turns[0].told).toContain('弾道 calculator');

    // Escape closes what is open before it stops anything, and the focus comes back from what has vanished.
    await tabBackTo(editor.button('Reject with a reason…'));
    await keyboard.press('Enter');
    await keyboard.press('Escape');
    await editor.takesAnswer('Reject');
    expect(await hasFocus(editor.composer)).toBe(true);
    await keyboard.press(KEYS.reject);
    await editor.says('Thinking aloud');
    await keyboard.press('Escape');
    await announces('Holdfast has stopped');

    await say('Write it.');
    await announces('A draft of calc.py is waiting');
    expect(await hasFocus(editor.composer)).toBe(true);
    await editor.takesAnswer('Continue');
    await keyboard.press(KEYS.accept);
    await keyboard.press(KEYS.continue);
    await editor.takesAnswer('Accept');
    expect(box.list()).toEqual([]);
    await keyboard.press(KEYS.accept);
    await editor.says('All done.');
    box.expectFile('calc.py', FILE);

    await tabBackTo(editor.button('Retry this turn'));
    const first = editor.view.getByText('Entry 0.');
    while (!(await first.isVisible())) {
      await keyboard.press('Home', { delay: 200 });
      expect(await transcript.locator('*').count()).toBeLessThan(MOST_ELEMENTS);
    }
    await keyboard.press(KEYS.focus);
    await expect.poll(() => hasFocus(editor.composer)).toBe(true);
    await tabBackTo(editor.button('Go to the latest'));
    await keyboard.press('Enter');
    const unseen = (view) => view.scrollHeight - view.scrollTop - view.clientHeight;
    await expect.poll(() => transcript.evaluate(unseen)).toBeLessThan(2);
    expect(await first.count()).toBe(0);
  },
);
