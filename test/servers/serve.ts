// Runs a model server from conda-forge, with a home folder and a loopback port of its own.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { condaEnvironment } from '../../scripts/lib/conda.mjs';
import { killTree } from '../../scripts/lib/processes.mjs';
import { attempt } from '../../scripts/lib/programs.mjs';

const START_MS = 60_000;

export interface Place {
  program: string;
  home: string;
  port: number;
}

export interface Recipe {
  condaPackage: string;
  program: string;
  /** Answers with a success once the server is ready. */
  readyPath: string;
  launch(place: Place): { args: string[]; env?: Record<string, string> };
  /** Runs once the server is ready. */
  prepare?(place: Place, env: Record<string, string>): Promise<void>;
}

export interface Server {
  url: string;
  stop(): Promise<void>;
}

export const LLAMA_CPP = { condaPackage: 'llama.cpp', program: 'llama-server', readyPath: '/health' };

export const OLLAMA: Recipe = {
  condaPackage: 'ollama',
  program: 'ollama',
  readyPath: '/api/version',
  launch: ({ home, port }) => ({
    args: ['serve'],
    env: { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_MODELS: join(home, 'models'), OLLAMA_NO_CLOUD: '1' },
  }),
};

export async function createInOllama({ program, home }: Place, env, name: string, modelfile: string[]): Promise<void> {
  writeFileSync(join(home, 'Modelfile'), modelfile.join('\n'));
  await promisify(execFile)(program, ['create', name], { cwd: home, env });
}

/** The path of a program, whose package is installed on first use. */
export function install({ condaPackage, program }: Pick<Recipe, 'condaPackage' | 'program'>): string {
  // Only Linux and Windows have builds for graphics cards, which are gigabytes larger.
  const spec = process.platform === 'darwin' ? condaPackage : `${condaPackage}=*=cpu*`;
  return join(condaEnvironment(condaPackage, { program, spec }), 'bin', program);
}

export async function serve(recipe: Recipe): Promise<Server> {
  const program = install(recipe);
  const home = mkdtempSync(join(tmpdir(), 'holdfast-server-'));
  const place = { program, home, port: await freePort() };
  const { args, env: own } = recipe.launch(place);
  // Nothing listens at this proxy, so a server that tries to call home gets no further than this machine.
  const env = { PATH: process.env.PATH, HOME: home, HTTPS_PROXY: `http://127.0.0.1:${await freePort()}`, ...own };
  const child = spawn(program, args, { cwd: home, env, stdio: ['ignore', 'ignore', 'pipe'] });
  const url = `http://127.0.0.1:${place.port}`;

  async function stop(): Promise<void> {
    if (isRunning(child)) {
      killTree(child.pid);
      await once(child, 'exit');
    }
    rmSync(home, { recursive: true, force: true });
  }

  try {
    await untilReady(child, url + recipe.readyPath);
    await recipe.prepare?.(place, env);
    return { url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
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
