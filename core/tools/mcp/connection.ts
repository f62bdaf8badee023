// One conversation with a server, through the SDK. Loaded only when a server starts.

import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallToolResult,
  Client,
  type ContentBlock,
  type Tool as ListedTool,
  type OAuthClientProvider,
  type Prompt,
  ProtocolError,
  type Resource,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import * as z from 'zod/mini';
import { name, version } from '../../../package.json';
import { describeError } from '../../base/errors';
import type { Network } from '../../models/types';
import type { Launch } from './launch';
import { type Keychain, storedSignIn } from './signIn';
import { ProgramTransport, transportFor } from './transport';

const MAX_CAUSE = 8_000;
const MAX_PAGES = 100;
/** After a call has timed out, how long the server has to show that it is still there. */
const PING_MS = 3_000;
const LONGEST_CALL_MS = 3_600_000;
const GOODBYE_MS = 1_000;
const ENDED = 'The server ended.';

/** Looser than the SDK's own, which refuses the whole list for one odd tool. */
const toolPage = z.object({ tools: z.array(z.unknown()), nextCursor: z.nullish(z.string()) });

interface Listeners {
  lost(reason: string): void;
  listsChanged(): void;
}

export interface CallControls {
  signal: AbortSignal;
  progress(text: string): void;
}

/** What a server has besides tools. */
export interface Library {
  instructions?: string;
  prompts: Prompt[];
  resources: Resource[];
}

export class Connection {
  /** The server refused the request for want of a sign-in. */
  needsSignIn = false;
  isSignedIn = false;
  private client = new Client({ name, version });
  private transport: ReturnType<typeof transportFor> | undefined;
  private lossReason: string | undefined;
  private probing = false;
  private closed = false;

  constructor(
    private readonly launch: Launch,
    private readonly listeners: Listeners,
    private readonly keychain?: Keychain,
    private readonly network?: Network,
  ) {}

  async open(): Promise<void> {
    const { reach, startSeconds } = this.launch;
    const account = 'url' in reach && this.keychain ? await storedSignIn(reach, this.keychain) : undefined;
    try {
      this.isSignedIn = account !== undefined;
      await ('url' in reach ? this.connect('auto', account) : this.connectToProgram());
    } catch (error) {
      this.needsSignIn = wantsSignIn(error);
      const ended = !('url' in reach) && error instanceof SdkError && !isTimeout(error);
      throw new Error(this.withLastWords(ended ? ENDED : explain(error, startSeconds)), { cause: error });
    }
    this.client.onclose = () => this.lose(ENDED);
    if ('url' in reach) this.client.onerror = () => this.probe();
  }

  /** Some older programs end or fall silent when asked which protocol they speak, so the older greeting goes first. */
  private async connectToProgram(): Promise<void> {
    try {
      await this.connect('legacy');
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      await this.transport?.close();
      await this.connect('auto');
    }
  }

  private async connect(mode: 'auto' | 'legacy', account?: OAuthClientProvider): Promise<void> {
    if (this.closed) throw new Error('It was shut down.');
    const onChange = { autoRefresh: false, debounceMs: 0, onChanged: () => this.listeners.listsChanged() };
    this.client = new Client(
      { name, version },
      {
        versionNegotiation: { mode },
        listChanged: { tools: onChange, prompts: onChange, resources: onChange },
      },
    );
    this.transport = transportFor(this.launch.reach, this.network, account);
    await this.client.connect(this.transport, { timeout: this.launch.startSeconds * 1_000 });
  }

  /** A server that cannot list these still has its tools, so the failure is only logged. */
  async library(): Promise<Library> {
    const can = this.client.getServerCapabilities();
    const options = { timeout: this.launch.startSeconds * 1_000, cacheMode: 'refresh' } as const;
    const report = (error: unknown): undefined => void console.error(`An MCP list failed: ${describeError(error)}`);
    const [prompts, resources] = await Promise.all([
      can?.prompts && this.client.listPrompts(undefined, options).catch(report),
      can?.resources && this.client.listResources(undefined, options).catch(report),
    ]);
    return {
      instructions: this.client.getInstructions(),
      prompts: prompts?.prompts ?? [],
      resources: resources?.resources ?? [],
    };
  }

  async prompt(prompt: string, args: Record<string, string>): Promise<ContentBlock[]> {
    const timeout = this.launch.callSeconds * 1_000;
    const { messages } = await this.client.getPrompt({ name: prompt, arguments: args }, { timeout });
    return messages.map(({ content }) => content);
  }

  async resource(uri: string): Promise<ContentBlock[]> {
    const { contents } = await this.client.readResource({ uri }, { timeout: this.launch.callSeconds * 1_000 });
    return contents.map((resource) => ({ type: 'resource', resource }));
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

  /** The time limit is on silence: each report of progress starts it again. */
  async callTool(
    tool: ListedTool,
    args: Record<string, unknown>,
    { signal, progress }: CallControls,
  ): Promise<CallToolResult> {
    const seconds = this.launch.callSeconds;
    // The SDK never removes its listener, so a later Stop would cancel calls that had long ended.
    const call = new AbortController();
    const cancel = (): void => call.abort();
    signal.addEventListener('abort', cancel);
    try {
      return await this.client.callTool(
        { name: tool.name, arguments: args },
        {
          // A result that does not fit the tool's own description of it is still what happened.
          toolDefinition: { ...tool, outputSchema: undefined },
          signal: call.signal,
          timeout: seconds * 1_000,
          resetTimeoutOnProgress: true,
          maxTotalTimeout: LONGEST_CALL_MS,
          onprogress: ({ message, progress: done, total }) =>
            progress(`${message ?? (total ? `${done} of ${total}` : done)}\n`),
        },
      );
    } catch (error) {
      if (signal.aborted) throw error;
      this.needsSignIn = wantsSignIn(error);
      if (isUnreachable(error) || (isTimeout(error) && !(await this.answers()))) this.lose(explain(error, seconds));
      const cause = this.lossReason ?? explain(error, seconds);
      const unknown = this.lossReason || isTimeout(error) ? '\nWhether the call had any effect is unknown.' : '';
      throw new Error(cause + unknown, { cause: error });
    } finally {
      signal.removeEventListener('abort', cancel);
    }
  }

  /** Never rejects. */
  async close(): Promise<void> {
    const report = (error: unknown): void =>
      console.error(`Could not close an MCP connection: ${describeError(error)}`);
    this.closed = true;
    this.client.onerror = undefined;
    if (!this.lossReason && this.transport && !(this.transport instanceof ProgramTransport))
      await Promise.race([this.transport.terminateSession().catch(report), sleep(GOODBYE_MS, null, { ref: false })]);
    await this.transport?.close().catch(report);
  }

  /** When an HTTP stream breaks, the SDK leaves its call waiting. A ping tells whether the server is still there. */
  private async probe(): Promise<void> {
    if (this.probing) return;
    this.probing = true;
    await this.ping(this.launch.callSeconds * 1_000).catch((error: unknown) => {
      this.needsSignIn ||= wantsSignIn(error);
      if (isUnreachable(error)) this.lose(explain(error, this.launch.callSeconds));
    });
    this.probing = false;
  }

  private answers(): Promise<boolean> {
    return this.ping(PING_MS).then(
      () => true,
      (error: unknown) => !isTimeout(error) && !isUnreachable(error),
    );
  }

  /** The current protocol has no ping. */
  private ping(timeout: number): Promise<unknown> {
    return this.client.getProtocolEra() === 'modern'
      ? this.client.discover({ timeout })
      : this.client.ping({ timeout });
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

// What an error from the SDK means.

function isTimeout(error: unknown): boolean {
  return error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
}

function wantsSignIn(error: unknown): boolean {
  return error instanceof UnauthorizedError || (error instanceof SdkHttpError && error.status === 401);
}

/** `fetch` fails with a TypeError. An HTTP error, such as for an expired session, also needs a fresh start. */
function isUnreachable(error: unknown): boolean {
  return error instanceof TypeError || error instanceof SdkHttpError || wantsSignIn(error);
}

function explain(error: unknown, seconds: number): string {
  if (isTimeout(error)) return `The server did not answer within ${seconds} s.`;
  // While it finds out which protocol the server speaks, the SDK wraps what went wrong.
  if (error instanceof SdkError && error.cause instanceof TypeError) return explain(error.cause, seconds);
  if (error instanceof TypeError && error.cause) {
    return `Cannot reach the server. ${describeError(error.cause)}`;
  }
  return (error instanceof SdkHttpError ? `HTTP ${error.status}. ` : '') + bounded(describeError(error));
}

/** The word at the cut goes too: half a token would not be recognised, and so not be masked. */
function bounded(cause: string): string {
  return cause.length > MAX_CAUSE ? cause.slice(0, MAX_CAUSE).replace(/\S{0,500}$/, '…') : cause;
}
