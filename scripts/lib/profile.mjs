// A throw-away editor profile with its own build of Holdfast and its own data folder.
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root, run } from './programs.mjs';

const QUIET_EDITOR = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
};

export function createProfile({ build = true } = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'holdfast-')));
  const profile = {
    folder,
    userData: join(folder, 'editor'),
    extensions: join(folder, 'extensions'),
    extension: join(folder, 'extensions', 'holdfast'),
    home: join(folder, 'data'),
  };
  try {
    if (build) buildInto(profile.extension, join(folder, 'build'));
    writeSettings(profile, {});
  } catch (error) {
    removeProfile(profile);
    throw error;
  }
  return profile;
}

export function removeProfile({ folder }) {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** Builds beside links to the sources, so the checkout's dist/ can be stale or rebuilt while the editor runs. */
function buildInto(extension, stage) {
  mkdirSync(stage);
  for (const entry of readdirSync(root, { withFileTypes: true })) {
    if (entry.isFile() || entry.name === 'dist') continue;
    symlinkSync(join(root, entry.name), join(stage, entry.name), 'junction');
  }
  run(process.execPath, [join(root, 'scripts/build.mjs')], { cwd: stage });
  for (const name of ['package.json', 'media']) cpSync(join(root, name), join(extension, name), { recursive: true });
  renameSync(join(stage, 'dist'), join(extension, 'dist'));
  rmSync(stage, { recursive: true });
}

/** Replaces the user's settings. A remote window, as in code-server, reads machine-scoped ones from `Machine`. */
export function writeSettings({ userData }, settings, scopes = ['User', 'Machine']) {
  for (const scope of scopes) {
    mkdirSync(join(userData, scope), { recursive: true });
    writeFileSync(join(userData, scope, 'settings.json'), JSON.stringify({ ...QUIET_EDITOR, ...settings }, null, 2));
  }
}

export const profileArguments = ({ userData, extensions }) => [
  '--user-data-dir',
  userData,
  '--extensions-dir',
  extensions,
];

/** Our environment, without what would hand the launch to the editor whose terminal we run in. */
export function editorEnvironment({ home }) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(VSCODE_|ELECTRON_|CODE_SERVER_|PORT$)/.test(name),
  );
  return { ...Object.fromEntries(inherited), HOLDFAST_HOME: home };
}
