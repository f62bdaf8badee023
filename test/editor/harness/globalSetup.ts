// Builds Holdfast into a private profile and starts the one code-server that all editor tests of a run share.
import { cpSync } from 'node:fs';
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
    profile: Profile;
    webEditor: WebEditor | { missing: string };
  }
}

export default async function setUp({ name, provide }: TestProject): Promise<() => void> {
  // The install checks start from a clean editor; all other tests from a private build.
  const packaged = name === 'installs';
  const profile = createProfile({ build: !packaged });
  const remove = () => removeProfile(profile);
  provide('profile', profile);
  if (!packaged)
    cpSync(join(import.meta.dirname, '../modelProvider'), join(profile.extensions, 'scripted-model'), {
      recursive: true,
    });
  const codeServer = await attempt(getCodeServer);
  const browser = codeServer.found ? await attempt(getBrowser) : codeServer;
  if (browser.missing) {
    provide('webEditor', { missing: `There is no editor in a browser to test in. ${browser.missing}` });
    return remove;
  }
  // Nothing of the developer's environment gets in: no key, no proxy, no home folder.
  const environment = { PATH: process.env.PATH, HOME: profile.folder, HOLDFAST_HOME: profile.home };
  if (packaged) installPackage(codeServer.found, profile, environment);
  const editor = await startCodeServer(codeServer.found, profile, environment);
  provide('webEditor', { url: editor.url, pid: editor.child.pid, browserPath: browser.found });
  return () => {
    editor.stop();
    remove();
  };
}
