// Opening a window costs more than most journeys do, so one window serves many, and is tidied between them.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { BrowserContext, Page } from 'playwright-core';
import { test as base, expect } from 'vitest';
import { Sandbox } from '../../support/sandbox';
import { Editor } from './editor';
import { endExtensionHosts, launchBrowser, needWebEditor, ownEditor, ownProfile } from './window';

function empty(folder: string): void {
  for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true, force: true, maxRetries: 5 });
}

class SharedWindow {
  browser?: BrowserContext;
  /** `root` holds the folder that it has open. */
  current?: { page: Page; root: string };

  async open(): Promise<{ page: Page; root: string }> {
    this.browser ??= await launchBrowser(ownEditor());
    this.current ??= { page: await this.browser.newPage(), root: mkdtempSync(join(ownProfile().folder, 'box-')) };
    return this.current;
  }

  /** Nothing of it is left for the next: no layout, no key, no process. */
  async close(): Promise<void> {
    if (!this.current) return;
    this.current = undefined;
    const [blank, ...windows] = this.browser.pages();
    for (const page of windows) await page.close();
    endExtensionHosts(ownEditor());
    const storage = await this.browser.newCDPSession(blank);
    const origin = new URL(ownEditor().url).origin;
    await storage.send('Storage.clearDataForOrigin', { origin, storageTypes: 'indexeddb,local_storage' });
  }
}

// Not made in the fixture, which vitest sets up once for `test` and once more for `testInNewWindow`.
const sharedWindow = new SharedWindow();

interface Fixtures {
  shared: SharedWindow;
  isNew: boolean;
  window: { page: Page; root: string };
  box: Sandbox;
  editor: Editor;
}

/** vitest's `test`, with an empty workspace as `box` and a window on it as `editor`. */
export const test = base.extend<Fixtures>({
  shared: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      await use(sharedWindow);
      await sharedWindow.browser?.close();
    },
    { scope: 'worker' },
  ],
  isNew: false,
  window: async ({ shared, isNew, skip }, use) => {
    needWebEditor(skip);
    if (isNew) await shared.close();
    await use(await shared.open());
  },
  box: async ({ window }, use) => {
    const box = new Sandbox(window.root);
    await use(box);
    box.model?.close();
    empty(box.workspace);
  },
  editor: async ({ shared, window, box, task }, use) => {
    const editor = new Editor(window.page, box, ownEditor());
    await use(editor);
    await editor.showFailure(task);
    const isReusable = task.result?.state !== 'fail' && shared.browser.pages().length === 2;
    if (!isReusable) await shared.close();
    else {
      await editor.tidyUp().catch(async (error) => {
        await shared.close();
        throw error;
      });
    }
    expect(box.model?.faults ?? [], 'requests that a real server would refuse').toEqual([]);
  },
});

/** For a journey that needs a window in which nothing has happened yet, such as the search for local servers. */
export const testInNewWindow = test.extend({ isNew: true });
