// On Linux, a conversation's commands share one loopback and one set of caches. A small process holds the namespaces
// for them, and makes sockets there for Holdfast to use.

import { type ChildProcess, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { errorCode, ifInReach, logFailure } from '../../base/errors';
import type { Servers } from '../exec/shell';
import { splice } from './proxy';

/** A socket stays in the namespace that it was made in, whichever process it is handed to. */
const KEEPER = `
const net = require('node:net');
process.on('disconnect', () => process.exit());
process.on('message', ({ id, listens, host, port }) => {
  const made = listens ? net.createServer().listen(port, host) : net.connect(port, host).pause();
  made.on('error', ({ message }) => process.send({ id, error: message }));
  made.once(listens ? 'listening' : 'connect', () => process.send({ id }, made, () => listens && made.close()));
});
process.send({ pid: process.pid });`;

export class Namespace {
  private readonly waiting = new Map<number, (made: Server | Socket | Error) => void>();
  private readonly listeners = new Map<number, Promise<Server>>();
  private asked = 0;

  private constructor(
    private readonly keeper: ChildProcess,
    readonly pid: number,
  ) {
    keeper.on('message', ({ id, error }: { id: number; error?: string }, made) => {
      this.waiting.get(id)?.(error ? new Error(error) : (made as Server | Socket));
      this.waiting.delete(id);
    });
    keeper.once('exit', () => this.close());
  }

  /** `mounts` are arguments for bubblewrap. */
  static start(bubblewrap: string, mounts: string[]): Promise<Namespace> {
    const args = ['--unshare-user', '--unshare-net', '--die-with-parent', '--dev-bind', '/', '/', ...mounts];
    const keeper = spawn(bubblewrap, [...args, '--', process.execPath, '-e', KEEPER], {
      cwd: '/',
      env: { ELECTRON_RUN_AS_NODE: '1' },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      // Ctrl-C on the terminal must not reach it.
      detached: true,
    });
    let complaint = '';
    keeper.stderr?.on('data', (bytes) => {
      complaint += bytes;
    });
    return new Promise((resolve, reject) => {
      keeper.on('error', reject).once('close', () => reject(new Error(complaint.trim() || 'bubblewrap ended')));
      keeper.once('message', ({ pid }: { pid: number }) => resolve(new Namespace(keeper, pid)));
    });
  }

  get isOpen(): boolean {
    return this.keeper.connected;
  }

  /** Listens on its loopback, once for each port. Port 0 is any that is free. */
  listen(port: number, serve: (listener: Server) => void): Promise<Server> {
    const known = this.listeners.get(port);
    if (known) return known;
    const listener = this.make<Server>({ listens: true, host: '127.0.0.1', port });
    this.listeners.set(port, listener);
    listener.then(serve, () => this.listeners.delete(port));
    return listener;
  }

  /** Makes a service of this machine answer on the same port inside, for as long as it is allowed. */
  async letThrough(port: number, isAllowed: () => Promise<boolean>): Promise<void> {
    const pass = async (client: Socket): Promise<void> => {
      client.on('error', () => client.destroy());
      if (await isAllowed()) splice(client, connect(port, 'localhost'));
      else client.destroy();
    };
    const serve = (listener: Server): unknown =>
      listener.unref().on('connection', (client) => pass(client).catch(logFailure(`reach port ${port}`)));
    await this.listen(port, serve).catch(logFailure(`let port ${port} through`));
  }

  /** Opens the ports that one command listens on to the user, on this machine's loopback. */
  servers(): Servers {
    const open = new Map<number, Server>();
    let judged = '';
    const close = (port: number): unknown => open.get(port)?.close() && open.delete(port);
    return {
      ports: (ownSockets) => {
        const listening = this.listening();
        const inodes = listening.map(({ inode }) => inode).join();
        if (inodes !== judged) {
          const own = ownSockets();
          const wanted = listening.filter(({ inode }) => own.has(inode));
          for (const port of open.keys()) if (!wanted.some((each) => each.port === port)) close(port);
          for (const { host, port } of wanted) if (!open.has(port)) open.set(port, this.forward(host, port));
          judged = inodes;
        }
        return [...open.values()].flatMap((server) => (server.address() as { port: number } | null)?.port ?? []);
      },
      close: () => [...open.keys()].forEach(close),
    };
  }

  close(): void {
    if (this.keeper.connected) this.keeper.disconnect();
    for (const answer of this.waiting.values()) answer(new Error('the sandbox has closed'));
    for (const listener of this.listeners.values())
      listener.then(
        (server) => server.close(),
        () => undefined,
      );
    this.waiting.clear();
    this.listeners.clear();
  }

  /** On the same port, unless that is taken. */
  private forward(host: string, port: number): Server {
    const server = createServer({ pauseOnConnect: true }, (client) => {
      client.on('error', () => client.destroy());
      this.make<Socket>({ host, port }).then(
        (inside) => splice(client, inside),
        () => client.destroy(),
      );
    });
    server.on('error', (error) =>
      ['EADDRINUSE', 'EACCES'].includes(errorCode(error) ?? '')
        ? server.listen(0, '127.0.0.1')
        : logFailure(`open port ${port}`)(error),
    );
    return server.listen(port, '127.0.0.1').unref();
  }

  private listening(): { host: string; port: number; inode: string }[] {
    return Object.entries({ tcp: '127.0.0.1', tcp6: '::1' }).flatMap(([table, host]) => {
      const text = ifInReach(() => readFileSync(`/proc/${this.pid}/net/${table}`, 'latin1')) ?? '';
      // See proc_net(5). State 0A is listening.
      const rows = text.matchAll(/^ *\d+: \w+:(\w+) \S+ 0A(?: +\S+){5} +(\d+)/gm);
      return Array.from(rows, ([, port = '', inode = '']) => ({ host, port: Number.parseInt(port, 16), inode }));
    });
  }

  private make<Made extends Server | Socket>(what: { listens?: boolean; host: string; port: number }): Promise<Made> {
    const id = ++this.asked;
    return new Promise((resolve, reject) => {
      this.waiting.set(id, (made) => (made instanceof Error ? reject(made) : resolve(made as Made)));
      this.keeper.send({ id, ...what }, (error) => error && reject(error));
    });
  }
}
