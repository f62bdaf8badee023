import { expect } from 'vitest';
import { test as sandboxTest } from '../../support/sandbox';
import { Editor } from './editor';
import { needWebEditor, withWindow } from './window';

/** vitest's `test`, with a fresh workspace as `box` and a window to open on it as `editor`. */
export const test = sandboxTest.extend<{ editor: Editor; scale: number }>({
  /** Device pixels to a CSS pixel. */
  scale: 1,
  editor: async ({ box, scale, task, skip }, use) => {
    const server = needWebEditor(skip);
    await withWindow(
      server,
      async (page) => {
        const editor = new Editor(page, box, server);
        await use(editor);
        if (task.result?.state === 'fail')
          console.error(`The window at the failure: ${await editor.screenshot(task.name)}`);
        else if (process.env.SHOTS) await editor.screenshot(task.name);
      },
      scale,
    );
    expect(box.model?.faults ?? [], 'requests that a real server would refuse').toEqual([]);
  },
});
