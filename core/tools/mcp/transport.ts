// The SDK's transports, with what it leaves to its user: stderr, and no process left behind.
import { existsSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { attempting } from '../../base/errors';
import type { Address, Program } from './launch';
import { processTree, signalAll } from './processTree';
import { StdioClientTransport, StreamableHTTPClientTransport } from './sdk';

const STDERR_KEPT = 1_000;
/** How long a server has to end by itself once its input is closed. */
const POLITE_MS = 1_000;

const running = new Set<number>();
process.once('exit', () => signalAll([...running].flatMap(processTree), 'SIGKILL'));

/** Of this process's environment, the SDK hands on only a few harmless variables such as PATH and HOME. */
export class ProgramTransport extends StdioClientTransport {
  private tail = '';
  private closing: Promise<void> | undefined;

  constructor(private readonly program: Program) {
    super({ ...program, stderr: 'pipe' });
    const decoder = new StringDecoder();
    this.stderr?.on('data', (chunk: Buffer) => {
      this.tail = (this.tail + decoder.write(chunk)).slice(-STDERR_KEPT);
    });
  }

  lastWords(): string {
    return stripVTControlCharacters(this.tail).trim();
  }

  override async start(): Promise<void> {
    const { command, cwd } = this.program;
    // Node would blame the command.
    if (!existsSync(cwd)) throw new Error(`Its folder ${cwd} does not exist.`);
    await attempting(`run ${command}`, () => super.start());
    const { pid, onclose } = this;
    if (pid === null) return;
    running.add(pid);
    this.onclose = () => {
      running.delete(pid);
      onclose?.();
    };
  }

  /** The SDK closes by itself after a failed start, and a second call would not wait for the process. */
  override close(): Promise<void> {
    this.closing ??= this.end();
    return this.closing;
  }

  private async end(): Promise<void> {
    const { pid } = this;
    const closed = super.close();
    await Promise.race([closed, sleep(POLITE_MS, null, { ref: false })]);
    if (pid === null || !running.has(pid)) return;
    const tree = processTree(pid);
    signalAll(tree, 'SIGTERM');
    await closed;
    if (running.has(pid)) signalAll(tree, 'SIGKILL');
  }
}

export function transportFor(reach: Program | Address): ProgramTransport | StreamableHTTPClientTransport {
  return 'url' in reach
    ? new StreamableHTTPClientTransport(new URL(reach.url), { requestInit: { headers: reach.headers } })
    : new ProgramTransport(reach);
}
