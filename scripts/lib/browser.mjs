// A Chromium for the editor tests: from PATH, Playwright's download or, as root, Debian's package.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { attempt, findOnPath, isRoot, root, run } from './programs.mjs';

function fromPath() {
  const found = findOnPath('chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable');
  if (!found) throw new Error('No Chromium or Chrome is on PATH.');
  return found;
}

function fromPlaywright() {
  if (!existsSync(chromium.executablePath())) {
    const env = { ...process.env, PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT: '5000' };
    run(process.execPath, [join(root, 'node_modules/playwright-core/cli.js'), 'install', '--no-shell', 'chromium'], {
      env,
    });
  }
  return chromium.executablePath();
}

function fromDebian() {
  if (!isRoot || !findOnPath('apt-get'))
    throw new Error("Debian's chromium can be installed only by root, with apt-get.");
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  run('apt-get', ['update', '-qq'], { env });
  run('apt-get', ['install', '-qq', '--no-install-recommends', 'chromium'], { env });
  return fromPath();
}

export async function getBrowser() {
  const reasons = [];
  for (const source of [fromPath, fromPlaywright, fromDebian]) {
    const { found, missing } = await attempt(source);
    if (found) return found;
    reasons.push(missing);
  }
  throw new Error(reasons.join(' '));
}
