// How messages reach a server: over HTTP through the SDK, or over the pipes of a program that we start.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import {
  type JSONRPCMessage,
  type OAuthClientProvider,
  ReadBuffer,
  StreamableHTTPClientTransport,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import { attempting, describeError } from '../../base/errors';
import { fetchThrough } from '../../models/net/fetch';
import { proxyVariables } from '../../models/net/proxy';
import type { Network } from '../../models/types';
import { type StartedProcess, startProcess } from '../../workspace/exec/start';
import type { Address, Program } from './launch';

const STDERR_KEPT = 8_000;
/** How long a server has to end by itself once its input is closed, and again once it is asked to. */
const POLITE_MS = 1_000;
/** What a program needs to reach the network, open a window and find a temporary folder. */
const PASSED_ON =
  /^(?:(?:https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR)|(?:WAYLAND_)?DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|TMPDIR|LANG)$/i;

/** Stands in for the SDK's own, which ends only the process that it started. That is often a wrapper such as npx. */
export class ProgramTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onerror?: Transport['onerror'];
  onclose?: Transport['onclose'];
  private readonly incoming = new ReadBuffer();
  private server: StartedProcess | undefined;
  private tail = '';
  private closing: Promise<void> | undefined;

  constructor(private readonly program: Program) {}

  lastWords(): string {
    // The word at the cut goes too: half a token would not be recognised, and so not be masked.
    const kept = this.tail.length < STDERR_KEPT ? this.tail : this.tail.replace(/^\S{0,500}/, '…');
    return stripVTControlCharacters(kept).trim();
  }

  async start(): Promise<void> {
    const { command, args, cwd } = this.program;
    // Node would blame the command.
    if (!existsSync(cwd)) throw new Error(`Its folder ${cwd} does not exist.`);
    // Of this process's environment, a server gets only a few harmless variables such as PATH and HOME.
    const passedOn = Object.entries(process.env).filter(([name]) => PASSED_ON.test(name));
    const env = { ...getDefaultEnvironment(), ...Object.fromEntries(passedOn), ...this.program.env };
    await attempting(`run ${command}`, async () => {
      this.server = startProcess(command, args, { cwd, env, takesInput: true });
      this.listenTo(this.server);
      await once(this.server.child, 'spawn');
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const input = this.server?.child.stdin;
    if (!input || this.closing) throw new Error('The server is not running.');
    // A write to a server that has died fails the request when the server closes, with its last words.
    await new Promise((written) => input.write(serializeMessage(message), written));
  }

  /** The SDK closes by itself after a failed start, and a second call must wait for the process too. */
  close(): Promise<void> {
    this.closing ??= this.end();
    return this.closing;
  }

  private listenTo({ child, closed }: StartedProcess): void {
    child.stdin?.on('error', (error) => this.report(error));
    child.stdout.on('data', (bytes: Buffer) => this.receive(bytes));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.tail = (this.tail + text).slice(-STDERR_KEPT);
    });
    closed.catch((error) => this.report(error)).finally(() => this.onclose?.());
  }

  private receive(bytes: Buffer): void {
    try {
      this.incoming.append(bytes);
    } catch (error) {
      // The message is too large to hold, and its request would never be answered.
      this.report(error);
      this.close().catch((failure) => this.report(failure));
      return;
    }
    while (this.deliverLine());
  }

  /** False when no whole line is left. A line that is no message, such as a log line, is reported and passed over. */
  private deliverLine(): boolean {
    try {
      const message = this.incoming.readMessage();
      if (!message) return false;
      this.onmessage?.(message);
    } catch (error) {
      this.report(error);
    }
    return true;
  }

  private report(error: unknown): void {
    this.onerror?.(new Error(describeError(error), { cause: error }));
  }

  private async end(): Promise<void> {
    if (!this.server) return;
    this.server.child.stdin?.end();
    if (!(await this.server.closesWithin(POLITE_MS))) await this.server.end(POLITE_MS);
  }
}

export function httpTransport(
  { url, headers }: Address,
  network: Network | undefined,
  authProvider?: OAuthClientProvider,
): StreamableHTTPClientTransport {
  return new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    authProvider,
    fetch: fetchThrough(network),
  });
}

export function transportFor(
  reach: Program | Address,
  network: Network | undefined,
  authProvider?: OAuthClientProvider,
): ProgramTransport | StreamableHTTPClientTransport {
  if ('url' in reach) return httpTransport(reach, network, authProvider);
  return new ProgramTransport({ ...reach, env: { ...proxyVariables(network), ...reach.env } });
}
