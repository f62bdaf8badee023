import { expect } from 'vitest';
import { test as sandboxTest } from '../../support/sandbox';
import { Editor } from './editor';
import { endExtensionHosts, launchBrowser, needWebEditor } from './window';

/** vitest's `test`, with a fresh workspace as `box` and a new browser to open it in as `editor`. */
export const test = sandboxTest.extend<{ editor: Editor; scale: number }>({
  /** Device pixels to a CSS pixel. */
  scale: 1,
  editor: async ({ box, scale, task, skip }, use) => {
    const server = needWebEditor(skip);
    const browser = await launchBrowser(server, scale);
    const editor = new Editor(await browser.newPage(), box, server);
    await use(editor);
    await editor.showFailure(task);
    await browser.close();
    endExtensionHosts(server);
    expect(box.model?.faults ?? [], 'requests that a real server would refuse').toEqual([]);
  },
});
