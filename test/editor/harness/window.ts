// This worker's editor, and a browser to open it in.
import { type BrowserContext, chromium } from 'playwright-core';
import { inject, type TestContext } from 'vitest';
import { descendantsOf, killTree } from '../../../scripts/lib/processes.mjs';
import { skipForMissing } from '../../support/missing';
import type { Profile, WebEditor } from './globalSetup';

export const VIEWPORT = { width: 1280, height: 900 };

const own = <T>(all: T[]): T => all[(Number(process.env.VITEST_POOL_ID) - 1) % all.length];

export const ownProfile = (): Profile => own(inject('profiles'));
export const ownEditor = (): WebEditor => own(inject('webEditors') as WebEditor[]);

export function needWebEditor(skip: TestContext['skip']): WebEditor {
  const editors = inject('webEditors');
  return 'missing' in editors ? skipForMissing(skip, editors.missing) : own(editors);
}

/** The ids of the editor's processes whose command line holds `word`. */
export function processesOf(editor: WebEditor, word: string): number[] {
  return descendantsOf(editor.pid)
    .filter(({ command }) => command.includes(word))
    .map(({ pid }) => pid);
}

/** It has a temporary profile on disk, since without one it would compile the whole editor for each window. */
export const launchBrowser = ({ browserPath }: WebEditor, scale = 1): Promise<BrowserContext> =>
  chromium.launchPersistentContext('', {
    executablePath: browserPath,
    viewport: VIEWPORT,
    reducedMotion: 'reduce',
    deviceScaleFactor: scale,
    args: [
      '--host-resolver-rules=MAP *.localhost 127.0.0.1 , MAP * ~NOTFOUND , EXCLUDE 127.0.0.1',
      '--no-proxy-server',
    ],
  });

/** code-server keeps a closed window's extension host for hours, in case the window comes back. */
export function endExtensionHosts(editor: WebEditor): void {
  for (const host of processesOf(editor, '--type=extensionHost')) killTree(host);
}
