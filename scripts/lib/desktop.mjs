// A desktop VS Code: the installed one, else one that @vscode/test-electron downloads.
import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cacheFolder, findOnPath } from './programs.mjs';

/** How long the download may be silent. The first request fails without retries, so being offline costs no more. */
const SILENCE_MS = 5_000;

/** The application itself: the `code` command only starts it and returns, which leaves nothing to wait for or stop. */
function findInstalled() {
  const command = findOnPath('code');
  const beside = command ? ['../code', '../Code.exe', '../../../MacOS/Code', '../../../MacOS/Electron'] : [];
  return [
    ...beside.map((path) => join(dirname(realpathSync(command)), path)),
    ...['Code', 'Electron'].map((name) => `/Applications/Visual Studio Code.app/Contents/MacOS/${name}`),
  ].find((path) => existsSync(path) && statSync(path).isFile());
}

export async function getDesktopEditor() {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new Error('There is no display.');
  }
  const installed = findInstalled();
  if (installed) return installed;
  const { downloadAndUnzipVSCode } = await import('@vscode/test-electron');
  const cachePath = join(cacheFolder, 'vscode');
  mkdirSync(cachePath, { recursive: true });
  return downloadAndUnzipVSCode({ version: 'stable', cachePath, timeout: SILENCE_MS }).catch((cause) => {
    throw new Error(`VS Code is not installed, and its download failed: ${cause.message ?? cause}`, { cause });
  });
}
