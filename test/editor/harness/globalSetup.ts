// Builds Holdfast into private profiles, and starts a code-server for each of the run's workers.
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { getBrowser } from '../../../scripts/lib/browser.mjs';
import { getCodeServer, installPackage, startCodeServer } from '../../../scripts/lib/codeServer.mjs';
import { createProfile, removeProfile } from '../../../scripts/lib/profile.mjs';
import { attempt } from '../../../scripts/lib/programs.mjs';

export type Profile = ReturnType<typeof createProfile>;

export interface WebEditor {
  url: string;
  pid: number;
  browserPath: string;
}

declare module 'vitest' {
  interface ProvidedContext {
    profiles: Profile[];
    webEditors: WebEditor[] | { missing: string };
  }
}

/** The editor's other extensions only make each window slower to open. The install check has them all. */
const BUILT_IN = `theme-defaults theme-seti json json-language-features typescript-basics typescript-language-features
  javascript python markdown-basics bat ipynb node_modules`.split(/\s+/);

export default async function setUp({ name, provide, config }: TestProject): Promise<() => void> {
  // The install checks start from a clean editor; all other tests from a private build.
  const packaged = name === 'installs';
  const first = createProfile({ build: !packaged });
  const others = Array.from({ length: config.maxWorkers - 1 }, () => createProfile({ build: false }));
  const profiles = [first, ...others];
  if (!packaged) cpSync(join(import.meta.dirname, '../helper'), join(first.extensions, 'helper'), { recursive: true });
  for (const { extensions } of others) cpSync(first.extensions, extensions, { recursive: true });
  provide('profiles', profiles);

  const codeServer = await attempt(getCodeServer);
  const browser = codeServer.found ? await attempt(getBrowser) : codeServer;
  const start = (profile: Profile) => {
    // Nothing of the developer's environment gets in: no key, no proxy, no home folder.
    const environment = { PATH: process.env.PATH, HOME: profile.folder, HOLDFAST_HOME: profile.home };
    if (packaged) installPackage(codeServer.found, profile, environment);
    const args = name === 'editor' ? withFewBuiltIns(codeServer.found, profile) : [];
    return startCodeServer(codeServer.found, profile, environment, args);
  };
  const editors = browser.found ? await Promise.all(profiles.map(start)) : [];
  provide(
    'webEditors',
    browser.found
      ? editors.map(({ url, child }) => ({ url, pid: child.pid, browserPath: browser.found }))
      : { missing: `There is no editor in a browser to test in. ${browser.missing}` },
  );
  return () => {
    for (const editor of editors) editor.stop();
    for (const profile of profiles) removeProfile(profile);
  };
}

function withFewBuiltIns(prefix: string, profile: Profile): string[] {
  const [all, few] = [join(prefix, 'share/code-server/lib/vscode/extensions'), join(profile.folder, 'built-in')];
  mkdirSync(few);
  for (const name of BUILT_IN) symlinkSync(join(all, name), join(few, name));
  return ['--builtin-extensions-dir', few];
}
