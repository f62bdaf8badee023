// VS Code in a browser: conda-forge's code-server, on loopback.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { condaEnvironment } from './conda.mjs';
import { killTree } from './processes.mjs';
import { editorEnvironment, profileArguments } from './profile.mjs';
import { npm, run } from './programs.mjs';

const START_MS = 60_000;

export const getCodeServer = () => condaEnvironment('code-server', { spec: 'code-server>=4.106' });

const entry = (prefix, profile) => [
  join(prefix, 'share/code-server/out/node/entry.js'),
  ...profileArguments(profile),
  ...['--config', join(profile.folder, 'code-server.yaml')],
];

/** Packages the checkout, and installs that .vsix as a user would. */
export function installPackage(prefix, profile, environment) {
  const vsix = join(profile.folder, 'holdfast.vsix');
  npm('run', 'package', '--', '--out', vsix);
  run(join(prefix, 'bin/node'), [...entry(prefix, profile), '--install-extension', vsix], {
    env: { ...environment, EXTENSIONS_GALLERY: '{}' },
  });
}

/** Resolves once the editor listens. It is stopped by `stop`, or when this process exits. */
export async function startCodeServer(prefix, profile, environment = editorEnvironment(profile), moreArgs = []) {
  const args = [
    ...entry(prefix, profile),
    ...['--auth', 'none', '--bind-addr', '127.0.0.1:0'],
    // Its proxy stays on: an MCP sign-in and the link to a dev server come back through it.
    ...['--disable-telemetry', '--disable-update-check', '--disable-workspace-trust'],
    ...moreArgs,
  ];
  // Not through its wrapper, which splits arguments at spaces and takes any Node. On Node 20 no extension activates.
  const child = spawn(join(prefix, 'bin/node'), args, {
    env: { ...environment, EXTENSIONS_GALLERY: '{}', XDG_DATA_HOME: join(profile.folder, 'share') },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const stop = () => {
    process.off('exit', stop);
    if (child.pid && child.exitCode === null && child.signalCode === null) killTree(child.pid);
  };
  process.on('exit', stop);
  try {
    return { url: await addressOf(child), child, stop };
  } catch (error) {
    stop();
    throw error;
  }
}

function addressOf(child) {
  return new Promise((resolve, reject) => {
    let log = '';
    const fail = (what) => reject(new Error(`code-server ${what}.\n${log}`));
    for (const pipe of [child.stdout, child.stderr]) {
      pipe.on('data', (chunk) => {
        log = (log + chunk).slice(-4_000);
        const address = log.match(/listening on (http\S+)\s/)?.[1];
        if (address) resolve(address);
      });
    }
    child.on('error', reject);
    child.on('close', () => fail('ended before it listened'));
    setTimeout(fail, START_MS, `did not listen within ${START_MS / 1000} s`).unref();
  });
}
