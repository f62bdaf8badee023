// Runs a model server from conda-forge for the tests of one file, with a home folder and a loopback port of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { condaEnvironment } from '../../scripts/lib/conda.mjs';
import { killTree } from '../../scripts/lib/processes.mjs';
import { attempt } from '../../scripts/lib/programs.mjs';
import { skipForMissing } from '../support/missing';

const INSTALL_MS = 900_000;
const START_MS = 60_000;

export interface Place {
  program: string;
  home: string;
  port: number;
}

interface Recipe {
  condaPackage: string;
  program: string;
  /** Answers with a success once the server is ready. */
  readyPath: string;
  launch(place: Place): { args: string[]; env?: Record<string, string> };
  /** Runs once the server is ready. */
  prepare?(place: Place, env: Record<string, string>): Promise<void>;
}

/** Call it at the top of a test file. `url` is set by the time a test runs. */
export function realServer(recipe: Recipe): { url: string } {
  const server = { url: '' };
  let missing: string | undefined;
  let home: string | undefined;
  let child: ReturnType<typeof spawn> | undefined;

  beforeAll(async () => {
    const { condaPackage, program } = recipe;
    // Only Linux and Windows have builds for graphics cards, which are gigabytes larger.
    const spec = process.platform === 'darwin' ? condaPackage : `${condaPackage}=*=cpu*`;
    const installed = await attempt(() => condaEnvironment(condaPackage, { program, spec }));
    missing = installed.missing;
    if (missing) return;
    home = mkdtempSync(join(tmpdir(), 'holdfast-server-'));
    const place = { program: join(installed.found, 'bin', program), home, port: await freePort() };
    const { args, env: own } = recipe.launch(place);
    // Nothing listens at this proxy, so a server that tries to call home gets no further than this machine.
    const env = { PATH: process.env.PATH, HOME: home, HTTPS_PROXY: `http://127.0.0.1:${await freePort()}`, ...own };
    child = spawn(place.program, args, { cwd: home, env, stdio: ['ignore', 'ignore', 'pipe'] });
    server.url = `http://127.0.0.1:${place.port}`;
    await untilReady(child, server.url + recipe.readyPath);
    await recipe.prepare?.(place, env);
  }, INSTALL_MS);

  beforeEach(({ skip }) => {
    if (missing) skipForMissing(skip, missing);
  });

  afterAll(async () => {
    if (child && isRunning(child)) {
      killTree(child.pid);
      await once(child, 'exit');
    }
    if (home) rmSync(home, { recursive: true, force: true });
  });

  return server;
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

function isRunning(child): boolean {
  return child.exitCode === null && child.signalCode === null;
}

async function untilReady(child, url: string): Promise<void> {
  let log = '';
  child.stderr.on('data', (bytes) => {
    log = (log + bytes).slice(-2000);
  });
  for (const deadline = Date.now() + START_MS; isRunning(child) && Date.now() < deadline; await sleep(50)) {
    const { found: response } = await attempt(() => fetch(url));
    if (response?.ok) return;
  }
  throw new Error(`${child.spawnfile} did not start. Its log ends:\n${log}`);
}
