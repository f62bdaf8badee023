import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { expect, onTestFinished } from 'vitest';
import { getDesktopEditor } from '../../scripts/lib/desktop.mjs';
import { editorEnvironment, profileArguments, writeSettings } from '../../scripts/lib/profile.mjs';
import { attempt } from '../../scripts/lib/programs.mjs';
import { Sandbox } from '../support/sandbox';
import { test } from './harness/journey';
import { needWebEditor, ownEditor, ownProfile } from './harness/window';

const profile = ownProfile();
// Inside the extension's folder, which is how the host knows whose `vscode` module to hand it.
const suite = join(profile.extension, 'suite.cjs');

const SETTINGS = { 'files.autoSave': 'off', 'editor.formatOnSave': true, 'holdfast.localServers': [] };

/** Long enough for a first download of VS Code. */
const TIMEOUT_MS = 600_000;

async function runOnDesktop(executable, box) {
  const own = { ...profile, userData: join(box.root, 'editor') };
  writeSettings(own, SETTINGS);
  // The runner adds to our environment, so what must go is set to undefined.
  const cleared = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  await runTests({
    vscodeExecutablePath: executable,
    extensionDevelopmentPath: profile.extension,
    extensionTestsPath: suite,
    extensionTestsEnv: { ...cleared, ...editorEnvironment(own) },
    launchArgs: [box.workspace, ...profileArguments(own)],
  });
}

async function runInBrowser(shared, box) {
  const { url } = ownEditor();
  await shared.close();
  writeSettings(profile, SETTINGS);
  const remote = (path) => `vscode-remote://${new URL(url).host}${pathToFileURL(path).pathname}`;
  const payload = JSON.stringify([
    ['extensionDevelopmentPath', remote(profile.extension)],
    ['extensionTestsPath', remote(suite)],
  ]);
  const { page } = await shared.open();
  onTestFinished(() => shared.close());
  // The workbench reports the end of a test run through these two.
  const log = [];
  await page.exposeFunction('codeAutomationLog', (...entry) => log.push(entry));
  await page.addInitScript('window.codeAutomationExit = (code) => { window.testRun = { code }; }');
  await page.goto(`${url}?folder=${encodeURIComponent(box.workspace)}&payload=${encodeURIComponent(payload)}`);
  const testRun = await page.waitForFunction('window.testRun', undefined, { timeout: 90_000 });
  expect(await testRun.jsonValue(), JSON.stringify(log)).toEqual({ code: 0 });
}

test('the suite inside the extension host passes', { timeout: TIMEOUT_MS }, async ({ shared, skip, annotate }) => {
  const box = new Sandbox();
  onTestFinished(() => box.dispose());
  await build({
    entryPoints: [fileURLToPath(new URL('host/suite.ts', import.meta.url))],
    outfile: suite,
    bundle: true,
    platform: 'node',
    external: ['vscode'],
  });
  const desktop = await attempt(getDesktopEditor);
  await annotate(desktop.found ? `In ${desktop.found}` : `In code-server. ${desktop.missing}`);
  if (!desktop.found) needWebEditor(skip);
  await (desktop.found ? runOnDesktop(desktop.found, box) : runInBrowser(shared, box));
  const outcomes = JSON.parse(box.read('outcomes.json'));
  expect(outcomes).not.toEqual([]);
  for (const { name, failure } of outcomes) expect.soft(failure, name).toBeUndefined();
});
