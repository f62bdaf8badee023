// One browser window on the shared editor.
import { type Browser, chromium, type Page } from 'playwright-core';
import { inject, type TestContext } from 'vitest';
import { descendantsOf, killTree } from '../../../scripts/lib/processes.mjs';
import { skipForMissing } from '../../support/missing';
import type { WebEditor } from './globalSetup';

export function needWebEditor(skip: TestContext['skip']): WebEditor {
  const editor = inject('webEditor');
  return 'missing' in editor ? skipForMissing(skip, editor.missing) : editor;
}

/** The ids of the shared editor's processes whose command line holds `word`. */
export function processesOf(editor: WebEditor, word: string): number[] {
  return descendantsOf(editor.pid)
    .filter(({ command }) => command.includes(word))
    .map(({ pid }) => pid);
}

const launch = ({ browserPath }: WebEditor): Promise<Browser> =>
  chromium.launch({
    executablePath: browserPath,
    args: [
      '--host-resolver-rules=MAP *.localhost 127.0.0.1 , MAP * ~NOTFOUND , EXCLUDE 127.0.0.1',
      '--no-proxy-server',
    ],
  });

/** Lends `use` a blank page in a new browser, so no test inherits another's layout or storage. */
export async function withWindow<T>(editor: WebEditor, use: (page: Page) => Promise<T>, scale = 1): Promise<T> {
  const browser = await launch(editor);
  try {
    return await use(await browser.newPage({ viewport: { width: 1280, height: 900 }, deviceScaleFactor: scale }));
  } finally {
    await browser.close();
    // code-server keeps a closed window's extension host for hours, in case the window comes back.
    for (const host of processesOf(editor, '--type=extensionHost')) killTree(host);
  }
}
