// One conversation with a server, through the SDK. Loaded only when a server starts.
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { name, version } from '../../../package.json';
import { describeError, errorCode } from '../../base/errors';
import type { Launch } from './launch';
import {
  type CallToolResult,
  CallToolResultSchema,
  Client,
  ErrorCode,
  McpError,
  StreamableHTTPError,
  ToolListChangedNotificationSchema,
} from './sdk';
import { ProgramTransport, transportFor } from './transport';

const MAX_PAGES = 100;
const MAX_CAUSE = 8_000;
const GOODBYE_MS = 1_000;
const ENDED = 'The server ended.';

/** Looser than the SDK's own, which refuses the whole list for one odd tool. */
const toolPage = z.object({ tools: z.array(z.unknown()), nextCursor: z.nullish(z.string()) });

interface Listeners {
  lost(reason: string): void;
  toolsChanged(): void;
}

export class Connection {
  private readonly client = new Client({ name, version });
  private readonly transport: ReturnType<typeof transportFor>;
  private lossReason: string | undefined;
  private probing = false;

  constructor(
    private readonly launch: Launch,
    private readonly listeners: Listeners,
  ) {
    this.transport = transportFor(launch.reach);
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, () => listeners.toolsChanged());
  }

  async open(): Promise<void> {
    const seconds = this.launch.startSeconds;
    await this.client.connect(this.transport, { timeout: seconds * 1_000 }).catch((error: unknown) => {
      const reason = hasCode(error, ErrorCode.ConnectionClosed) ? ENDED : explain(error, seconds);
      throw new Error(this.withLastWords(reason), { cause: error });
    });
    this.client.onclose = () => this.lose(ENDED);
    if (!(this.transport instanceof ProgramTransport)) this.client.onerror = () => this.probe();
  }

  async listTools(): Promise<unknown[]> {
    if (!this.client.getServerCapabilities()?.tools) return [];
    const seconds = this.launch.startSeconds;
    const tools: unknown[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const page = await this.client
        .request({ method: 'tools/list', params: { cursor } }, toolPage, { timeout: seconds * 1_000 })
        .catch((error: unknown) => {
          throw new Error(this.withLastWords(`Cannot list its tools. ${explain(error, seconds)}`), { cause: error });
        });
      tools.push(...page.tools);
      if (!page.nextCursor) return tools;
      cursor = page.nextCursor;
    }
    throw new Error(`Its list of tools did not end after ${MAX_PAGES} pages.`);
  }

  async callTool(tool: string, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const seconds = this.launch.callSeconds;
    // The SDK never removes its listener, so a later Stop would cancel calls that had long ended.
    const call = new AbortController();
    const cancel = (): void => call.abort();
    signal.addEventListener('abort', cancel);
    try {
      const request = { method: 'tools/call', params: { name: tool, arguments: args } } as const;
      return await this.client.request(request, CallToolResultSchema, {
        signal: call.signal,
        timeout: seconds * 1_000,
      });
    } catch (error) {
      if (signal.aborted) throw error;
      if (hasCode(error, ErrorCode.RequestTimeout) || isUnreachable(error)) this.lose(explain(error, seconds));
      const unknown = `${this.lossReason}\nWhether the call had any effect is unknown.`;
      throw new Error(this.lossReason ? unknown : explain(error, seconds), { cause: error });
    } finally {
      signal.removeEventListener('abort', cancel);
    }
  }

  /** Never rejects. */
  async close(): Promise<void> {
    const report = (error: unknown): void =>
      console.error(`Could not close an MCP connection: ${describeError(error)}`);
    this.client.onerror = undefined;
    if (!this.lossReason && !(this.transport instanceof ProgramTransport))
      await Promise.race([this.transport.terminateSession().catch(report), sleep(GOODBYE_MS, null, { ref: false })]);
    await this.transport.close().catch(report);
  }

  /** When an HTTP stream breaks, the SDK leaves its call waiting. A ping tells whether the server is still there. */
  private async probe(): Promise<void> {
    if (this.probing) return;
    this.probing = true;
    await this.client.ping().catch((error: unknown) => {
      if (isUnreachable(error)) this.lose(explain(error, this.launch.callSeconds));
    });
    this.probing = false;
  }

  private lose(reason: string): void {
    if (this.lossReason) return;
    this.lossReason = this.withLastWords(reason);
    this.listeners.lost(this.lossReason);
  }

  private withLastWords(reason: string): string {
    const words = this.transport instanceof ProgramTransport && this.transport.lastWords();
    return words ? `${reason} Its last output:\n${words}` : reason;
  }
}

function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof McpError && error.code === code;
}

/** `fetch` fails with a TypeError. An HTTP error, such as for an expired session, also needs a fresh start. */
function isUnreachable(error: unknown): boolean {
  return error instanceof TypeError || error instanceof StreamableHTTPError;
}

function explain(error: unknown, seconds: number): string {
  if (hasCode(error, ErrorCode.RequestTimeout)) return `The server did not answer within ${seconds} s.`;
  if (error instanceof TypeError && error.cause)
    return `Cannot reach the server: ${describeError(error.cause) || errorCode(error.cause)}.`;
  const status = error instanceof StreamableHTTPError && (error.code ?? 0) > 0 ? `HTTP ${error.code}. ` : '';
  return status + bounded(describeError(error));
}

/** The word at the cut goes too: half a token would not be recognised, and so not be masked. */
function bounded(cause: string): string {
  return cause.length > MAX_CAUSE ? cause.slice(0, MAX_CAUSE).replace(/\S{0,500}$/, '…') : cause;
}
