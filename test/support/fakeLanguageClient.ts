// Stands in for vscode-languageclient, which needs most of `vscode`. The agent process and the wire are the real ones.
import { createMessageConnection } from 'vscode-languageserver/node';
import { EventEmitter } from './fakeVscode';

export const State = { Stopped: 1, Running: 2, Starting: 3 };
export const CloseAction = { DoNotRestart: 1, Restart: 2 };
export const ErrorAction = { Continue: 1 };

/** Every agent process that was started, the newest last. */
export const agentProcesses = [];

export class LanguageClient {
  state = State.Stopped;
  private stateChanged = new EventEmitter();
  onDidChangeState = this.stateChanged.event;
  private handlers = new Map();
  private connection;

  constructor(
    _id,
    _name,
    private spawn,
    private options,
  ) {}

  isRunning = () => this.state === State.Running;
  onRequest = (method, handler) => this.handlers.set(method, handler);
  sendRequest = async (method, params) => this.connection.sendRequest(method, params);

  async start() {
    this.state = State.Starting;
    const child = await this.spawn();
    agentProcesses.push(child);
    const connection = createMessageConnection(child.stdout, child.stdin);
    this.connection = connection;
    connection.onRequest(async (method, params) => (await this.handlers.get(method)?.(params)) ?? null);
    connection.onClose(() => {
      connection.dispose();
      if (this.isRunning() && this.options.errorHandler.closed().action === CloseAction.Restart) void this.start();
    });
    connection.listen();
    const initializationOptions = this.options.initializationOptions();
    await connection.sendRequest('initialize', { processId: process.pid, capabilities: {}, initializationOptions });
    await connection.sendNotification('initialized', {});
    this.state = State.Running;
    this.stateChanged.fire({ newState: this.state });
  }

  async stop() {
    this.state = State.Stopped;
    await this.connection.sendRequest('shutdown');
  }
}
