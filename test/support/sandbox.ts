// A throw-away workspace, data folder and model, and the built `holdfast` command to run in them.
import assert from 'node:assert/strict';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test as base } from 'vitest';
import { launch, launchUnderWine, UNDER_WINE } from './launch';
import { type Script, type ScriptedModel, type ServerOptions, startModel, type Turn } from './scriptedModel';

const STALL_MS = 30_000;

export function holdfastBin(): string {
  const bin = fileURLToPath(new URL('../../dist/holdfast.cjs', import.meta.url));
  assert.ok(fs.existsSync(bin), 'This test runs the built command. Run `npm run build` first.');
  return bin;
}

type Exit = number | NodeJS.Signals;

interface RunOptions {
  prompt?: string;
  /** The exit codes or signals to accept. */
  exit?: Exit | Exit[];
  /** Added to the command's otherwise bare environment. */
  env?: Record<string, string>;
  /** Its standard input. */
  input?: string;
  /** False if the scripted model is not expected to get a request. */
  asks?: boolean;
  /** Any other key is a flag: `true` gives it bare, and `undefined` drops a default. */
  [flag: string]: unknown;
}

function toWords(flags: Record<string, unknown>): string[] {
  return Object.entries(flags)
    .filter(([, value]) => value !== undefined)
    .flatMap(([flag, value]) => (value === true ? [`--${flag}`] : [`--${flag}`, `${value}`]));
}

export class Sandbox {
  workspace: string;
  home: string;
  model?: ScriptedModel;
  /** An installed command to run in place of the checkout's. */
  bin?: string;
  /** The latest `holdfast run`. */
  child?: ChildProcess;

  constructor(readonly root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'holdfast-')))) {
    this.workspace = join(root, 'workspace');
    this.home = join(root, 'data');
    fs.mkdirSync(this.workspace, { recursive: true });
  }

  path = (name: string): string => join(this.workspace, name);
  read = (name: string): string => fs.readFileSync(this.path(name), 'utf8');
  bytes = (name: string): Buffer => fs.readFileSync(this.path(name));
  list = (): string[] => fs.readdirSync(this.workspace, { recursive: true, encoding: 'utf8' }).sort();

  write(name: string, content: string | Uint8Array, options?: fs.WriteFileOptions): void {
    fs.mkdirSync(dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content, options);
  }

  /** Compares a large file, and shows only the place where it differs. */
  expectFile(name: string, text: string): void {
    const actual = this.read(name);
    let at = 0;
    while (at < text.length && actual[at] === text[at]) at++;
    const near = (whole: string) => JSON.stringify(whole.slice(Math.max(0, at - 30), at + 40));
    assert.ok(actual === text, `${name} differs at ${at}: ${near(actual)}, expected ${near(text)}`);
  }

  /** Starts a model with `script`, in place of any earlier one. */
  async serve(script: Script, options?: ServerOptions): Promise<Turn[]> {
    this.model?.close();
    this.model = await startModel(script, options);
    return this.model.turns;
  }

  /** Runs `holdfast run` and returns its output. Fails on any request that a real server would refuse. */
  async run({
    prompt = 'Do the task.',
    exit = 0,
    env,
    input,
    asks = true,
    ...flags
  }: RunOptions = {}): Promise<string> {
    const words = toWords({
      'base-url': this.model?.url,
      model: 'scripted',
      'max-output-tokens': 100_000,
      'context-length': 1_000_000,
      approve: 'all',
      'on-cutoff': 'continue',
      ...flags,
    });
    const { child, printed } = (UNDER_WINE ? launchUnderWine : launch)({
      args: [this.bin ?? holdfastBin(), 'run', ...words, ...(prompt ? [prompt] : [])],
      cwd: this.workspace,
      env: { PATH: process.env.PATH, HOME: this.root, HOLDFAST_HOME: this.home, ...env },
      input,
    });
    this.child = child;
    const [code, signal] = await once(child, 'close', { signal: AbortSignal.timeout(STALL_MS) }).catch((cause) => {
      throw new Error(`holdfast run never ended: ${printed().slice(-300)}`, { cause });
    });
    const output = printed();
    const status = code ?? signal;
    assert.deepEqual(this.model?.faults ?? [], []);
    assert.ok([exit].flat().includes(status), `exit ${status}, expected ${exit}: ${output.slice(-300)}`);
    assert.ok(status === 2 || !asks || this.model?.turns.length !== 0, 'the model was never asked');
    return output;
  }

  dispose(): void {
    this.child?.kill('SIGKILL');
    this.model?.close();
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** vitest's `test`, with a fresh sandbox as `box`. */
export const test = base.extend<{ box: Sandbox }>({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern.
  box: async ({}, use) => {
    const box = new Sandbox();
    await use(box);
    box.dispose();
  },
});
