import { type ChildProcess, spawn } from 'node:child_process';
import * as vscode from 'vscode';
import { CloseAction, type CloseHandlerResult, ErrorAction, LanguageClient, State } from 'vscode-languageclient/node';
import { describeError } from '../../core/base/errors';
import type { AgentApi, AgentOptions, EditorApi } from '../../core/protocol/agent';
import { type Handlers, type Remote, remote, serve } from '../../core/protocol/rpc';
import type { HostState } from '../../core/protocol/sidebar';

const STOP_PATIENCE_MS = 2_000;
const MAX_CRASHES = 4;
const CRASH_MEMORY_MS = 60_000;

interface Setup {
  script: string;
  log: vscode.LogOutputChannel;
  options(): AgentOptions;
  handlers: Handlers<EditorApi>;
  /** Runs after every start, before any other request. `stopped`: those whose Stop the last agent did not confirm. */
  reopen(agent: Remote<AgentApi>, stopped: ReadonlySet<string>): Promise<void>;
}

/** The agent process and its life: start, crash, restart, and a Stop that does not wait for it. */
export class AgentProcess {
  status: HostState['agent'] = { state: 'starting' };
  /** The conversations in which Stop was pressed, until the agent confirms it. */
  readonly stopping = new Set<string>();

  private readonly statusChanged = new vscode.EventEmitter<void>();
  readonly onStatus = this.statusChanged.event;
  private client: LanguageClient;
  private child: ChildProcess | undefined;
  private crashes: number[] = [];

  constructor(private readonly setup: Setup) {
    this.client = this.launch();
  }

  /** Resolves once the agent is ready or dead. */
  async started(): Promise<void> {
    while (this.status.state === 'starting') await this.nextStatus();
  }

  /** Waits for a start or restart. Rejects if the agent is dead. */
  readonly request: Remote<AgentApi> = async (name, ...params) => {
    await this.started();
    if (this.status.state === 'dead') throw new Error(this.status.reason);
    return remote<AgentApi>(this.client)(name, ...params);
  };

  async stopTurn(sessionId: string): Promise<void> {
    this.stopping.add(sessionId);
    const impatience = setTimeout(() => this.status.state === 'ready' && this.child?.kill('SIGKILL'), STOP_PATIENCE_MS);
    try {
      await this.request('intent', { sessionId, intent: { type: 'stop' } });
      this.stopping.delete(sessionId);
    } catch (error) {
      this.setup.log.warn(`The agent did not confirm Stop, and its successor will record it: ${describeError(error)}`);
    } finally {
      clearTimeout(impatience);
    }
  }

  async restart(): Promise<void> {
    this.setStatus({ state: 'starting' });
    await this.stop();
    this.crashes = [];
    this.client = this.launch();
  }

  async stop(): Promise<void> {
    const { client, child } = this;
    if (client.isRunning()) await client.stop(500).catch((error: unknown) => this.setup.log.warn(describeError(error)));
    child?.kill('SIGKILL');
  }

  private launch(): LanguageClient {
    const { log, options, handlers } = this.setup;
    const client: LanguageClient = new LanguageClient('holdfast', 'Holdfast', async () => this.spawn(), {
      documentSelector: [{ scheme: 'file' }],
      initializationOptions: options,
      outputChannel: log,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => this.crashed(client),
      },
    });
    serve<EditorApi>(client, handlers);
    const die = (error: unknown): void => {
      // A crash during the start is already being answered with a restart.
      const restarting = client.state === State.Starting;
      if (client === this.client && !restarting)
        this.setStatus({ state: 'dead', reason: `The agent could not start: ${describeError(error)}` });
    };
    // The first start and every restart arrive here.
    client.onDidChangeState(({ newState }) => newState === State.Running && this.reopen(client).catch(die));
    client.start().catch(die);
    return client;
  }

  private spawn(): ChildProcess {
    this.child = spawn(process.execPath, [this.setup.script], { env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' } });
    return this.child;
  }

  private async reopen(client: LanguageClient): Promise<void> {
    const stopped = new Set(this.stopping);
    await this.setup.reopen(remote<AgentApi>(client), stopped);
    for (const sessionId of stopped) this.stopping.delete(sessionId);
    this.setStatus({ state: 'ready' });
  }

  private crashed(client: LanguageClient): CloseHandlerResult {
    if (client !== this.client) return { action: CloseAction.DoNotRestart, handled: true };
    this.crashes = [...this.crashes.filter((at) => Date.now() - at < CRASH_MEMORY_MS), Date.now()];
    const giveUp = this.crashes.length >= MAX_CRASHES;
    const reason = `The agent crashed ${MAX_CRASHES} times within a minute. The Holdfast output channel has its last words.`;
    this.setStatus(giveUp ? { state: 'dead', reason } : { state: 'starting' });
    return { action: giveUp ? CloseAction.DoNotRestart : CloseAction.Restart, handled: true };
  }

  private setStatus(status: HostState['agent']): void {
    this.status = status;
    this.statusChanged.fire();
  }

  private nextStatus(): Promise<void> {
    return new Promise((changed) => {
      const listener = this.onStatus(() => {
        listener.dispose();
        changed();
      });
    });
  }
}
