// `npm start`: builds Holdfast and opens it in an editor, with a scratch profile, data folder and workspace.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, realpathSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getCodeServer, startCodeServer } from './lib/codeServer.mjs';
import { getDesktopEditor } from './lib/desktop.mjs';
import { createProfile, editorEnvironment, profileArguments, removeProfile } from './lib/profile.mjs';
import { attempt, installDependencies, isRoot } from './lib/programs.mjs';

function openOnDesktop(executable, profile, workspace) {
  const args = [
    ...profileArguments(profile),
    `--extensionDevelopmentPath=${profile.extension}`,
    ...['--disable-workspace-trust', '--disable-updates', '--skip-welcome', '--skip-release-notes'],
    // Electron refuses to start as root with its sandbox on.
    ...(isRoot ? ['--no-sandbox'] : []),
    workspace,
  ];
  const child = spawn(executable, args, { env: editorEnvironment(profile), stdio: 'ignore' });
  console.log('\nHoldfast is opening in VS Code.');
  return { child, stop: () => child.kill() };
}

async function openInBrowser(profile, workspace) {
  const editor = await startCodeServer(getCodeServer(), profile);
  console.log(
    `\nHoldfast is ready. Open this address in a browser:\n\n  ${editor.url}?folder=${encodeURI(workspace)}\n`,
  );
  return editor;
}

async function openEditor(profile, workspace) {
  const desktop = await attempt(getDesktopEditor);
  if (desktop.found) return openOnDesktop(desktop.found, profile, workspace);
  console.log(`Using code-server in place of a desktop VS Code. ${desktop.missing}`);
  return openInBrowser(profile, workspace);
}

/** Whatever was written in the workspace is the user's, so it stays. */
function cleanUp(profile, workspace) {
  removeProfile(profile);
  if (readdirSync(workspace).length === 0) rmdirSync(workspace);
  else console.log(`\nYour files are still in ${workspace}`);
}

async function start() {
  installDependencies();
  console.log('Building Holdfast.');
  const profile = createProfile();
  const workspace = realpathSync(mkdtempSync(join(tmpdir(), 'holdfast-scratch-')));
  let editor;
  process.on('exit', () => {
    editor?.stop();
    cleanUp(profile, workspace);
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
  editor = await openEditor(profile, workspace);
  console.log('Click Holdfast in the activity bar, then take the tour or set up a model. Ctrl-C stops the editor.');
  const [code] = await once(editor.child, 'exit');
  if (code) throw new Error(`The editor ended with exit code ${code}.`);
}

await start().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
