// The life of one configured server: waiting for consent, starting, ready, failed, and started again.

import { setTimeout as sleep } from 'node:timers/promises';
import { describeError } from '../../base/errors';
import { maskTokens } from '../../base/keyShapes';
import { clip, plural } from '../../base/text';
import type { Network } from '../../models/types';
import type { McpStatus } from '../../protocol/setUp';
import type { Tool } from '../tool';
import type { ServerConfig } from './config';
import type { Connection, Library } from './connection';
import { type Launch, withoutSecrets } from './launch';
import type { Keychain } from './signIn';
import type { CallTool, Offer } from './tools';

const MAX_RESTARTS = 3;
/** The model gets a shortened cause. The user can read all of it in the list of servers. */
const CAUSE_FOR_MODEL = 1_200;
/** How long a turn waits for a server, counted from when it began to start or to list its tools. */
const PATIENCE_MS = 10_000;

const SIGN_IN_ELSEWHERE =
  'It wants you to sign in (HTTP 401), which works only in the editor. For the command, put a token in "headers".';

type State =
  | { is: 'off' | 'needsConsent' }
  /** `signingIn` is there while the browser has the question. */
  | { is: 'needsSignIn'; problem?: string; signingIn?: AbortController }
  | { is: 'starting'; connection?: Connection }
  | { is: 'ready'; connection: Connection; offer: Offer; library: Library }
  | { is: 'failed'; reason: string };

interface Surroundings {
  changed(): void;
  isOff(tool: string): boolean;
  keychain?: Keychain;
  network(): Promise<Network | undefined>;
}

export class Server {
  /** Resolves once the tools are known, the server has failed, or it has been waited for long enough. */
  settled: Promise<unknown> = Promise.resolve();
  private state: State;
  private restarts = 0;
  private listing: Promise<void> = Promise.resolve();
  private leaving: Promise<unknown> = Promise.resolve();

  constructor(
    readonly config: ServerConfig,
    private readonly surroundings: Surroundings,
  ) {
    this.state = firstState(config);
  }

  status(): McpStatus {
    const { name, origin, target } = this.config;
    const { is: state } = this.state;
    // Consent is given to the command as it is written, so nothing in it may be hidden then.
    const shown = state === 'needsConsent' ? target : maskTokens(target);
    const offered = this.state.is === 'ready' ? [...this.state.offer.tools.keys()] : undefined;
    const tools = offered?.map((tool) => ({ name: tool, on: !this.surroundings.isOff(tool) }));
    return {
      name,
      origin,
      target: shown,
      state,
      detail: detailOf(this.state),
      tools,
      signedIn: this.connection()?.isSignedIn || undefined,
    };
  }

  tools(): Tool[] {
    const offered = this.state.is === 'ready' ? [...this.state.offer.tools] : [];
    return offered.filter(([name]) => !this.surroundings.isOff(name)).map(([, tool]) => tool);
  }

  /** Undefined unless it is ready. */
  ready(): { connection: Connection; library: Library } | undefined {
    return this.state.is === 'ready' ? this.state : undefined;
  }

  /** Switched on again, it waits like a new one to be started. */
  switchTo(on: boolean): void {
    if (on === (this.state.is === 'off')) this.become(on ? firstState(this.config) : { is: 'off' });
  }

  /** Resolves when the browser has answered or the attempt has failed. A second attempt ends the first. */
  async signIn(): Promise<void> {
    const { keychain } = this.surroundings;
    const reach = 'launch' in this.config ? this.config.launch.reach : undefined;
    if (!keychain || !reach || !('url' in reach)) return;
    const waiting = { is: 'needsSignIn', signingIn: new AbortController() } as const;
    this.become(waiting);
    try {
      await (await import('./signIn')).signIn(
        reach,
        keychain,
        await this.surroundings.network(),
        waiting.signingIn.signal,
      );
      if (this.state === waiting) this.start();
    } catch (error) {
      if (this.state === waiting) this.become({ is: 'needsSignIn', problem: this.discreet(describeError(error)) });
    }
  }

  async signOut(): Promise<void> {
    const reach = 'launch' in this.config ? this.config.launch.reach : undefined;
    if (!reach || !('url' in reach) || !this.connection()?.isSignedIn) return;
    this.become({ is: 'needsSignIn' });
    // Closing the connection may still renew its tokens.
    await this.leaving;
    await this.surroundings.keychain?.store(reach.url, '');
  }

  start(): void {
    this.restarts = 0;
    this.launch();
  }

  reviveIfFailed(): void {
    if (this.state.is !== 'failed' || this.restarts >= MAX_RESTARTS) return;
    this.restarts++;
    this.launch();
  }

  async close(): Promise<void> {
    this.become({ is: 'failed', reason: 'It was shut down.' });
    await this.leaving;
  }

  private launch(): void {
    if ('mistake' in this.config) return;
    const starting: State = { is: 'starting' };
    this.become(starting);
    this.waitFor(
      this.connect(starting, this.config.launch).catch((error: unknown) => {
        if (this.state === starting) this.fail(describeError(error));
      }),
    );
  }

  private async connect(starting: State & { is: 'starting' }, launch: Launch): Promise<void> {
    const [{ Connection }, network] = await Promise.all([import('./connection'), this.surroundings.network()]);
    if (this.state !== starting) return;
    const connection: Connection = new Connection(
      launch,
      {
        lost: (reason) => {
          if (this.connection() === connection) this.lose(connection, reason);
        },
        listsChanged: () => {
          if (this.connection() === connection) this.waitFor(this.list(connection));
        },
      },
      this.surroundings.keychain,
      network,
    );
    starting.connection = connection;
    this.listing = connection.open();
    await this.list(connection);
  }

  /** One listing at a time, so that an older list never replaces a newer. */
  private list(connection: Connection): Promise<void> {
    this.listing = this.listing
      .then(async () => {
        const [listed, { offerTools }] = await Promise.all([connection.listTools(), import('./tools')]);
        const library = await connection.library();
        if (this.connection() !== connection) return;
        this.become({ is: 'ready', connection, library, offer: offerTools(this.config.name, listed, this.call) });
      })
      .catch((error: unknown) => {
        if (this.connection() === connection) this.lose(connection, describeError(error));
      });
    return this.listing;
  }

  private lose({ needsSignIn }: Connection, reason: string): void {
    if (!needsSignIn || this.hasOwnCredentials()) this.fail(reason);
    else if (this.surroundings.keychain) this.become({ is: 'needsSignIn' });
    else this.fail(SIGN_IN_ELSEWHERE);
  }

  private hasOwnCredentials(): boolean {
    const reach = 'launch' in this.config ? this.config.launch.reach : undefined;
    return (
      reach !== undefined && 'url' in reach && Object.keys(reach.headers).some((name) => /^authorization$/i.test(name))
    );
  }

  private readonly call: CallTool = async (tool, args, controls) => {
    const { state } = this;
    if (this.surroundings.isOff(tool.name))
      throw new Error('The user has switched this tool off, so the call was not sent.');
    if (state.is !== 'ready')
      throw new Error(`The server is not running, so the call was not sent. ${briefly(detailOf(state))}`);
    const result = await state.connection.callTool(tool, args, controls).catch((error: unknown) => {
      throw new Error(briefly(this.discreet(describeError(error))), { cause: error });
    });
    this.restarts = 0;
    return result;
  };

  private fail(reason: string): void {
    const givenUp =
      this.restarts >= MAX_RESTARTS ? `\nAfter ${MAX_RESTARTS} restarts, it now waits for you to start it.` : '';
    this.become({ is: 'failed', reason: this.discreet(reason) + givenUp });
  }

  /** A connection that the next state does not hold is closed. */
  private become(next: State): void {
    const before = this.connection();
    if ('signingIn' in this.state) this.state.signingIn?.abort();
    this.state = next;
    if (before && before !== this.connection()) this.leaving = Promise.all([this.leaving, before.close()]);
    this.surroundings.changed();
  }

  private connection(): Connection | undefined {
    return 'connection' in this.state ? this.state.connection : undefined;
  }

  private waitFor(work: Promise<void>): void {
    this.settled = Promise.race([work, sleep(PATIENCE_MS, undefined, { ref: false })]);
  }

  private discreet(text: string): string {
    return 'launch' in this.config ? withoutSecrets(text, this.config.launch) : text;
  }
}

function firstState(config: ServerConfig): State {
  return 'mistake' in config ? { is: 'failed', reason: config.mistake } : { is: 'needsConsent' };
}

function briefly(cause: string): string {
  return clip(cause, CAUSE_FOR_MODEL);
}

function detailOf(state: State): string {
  switch (state.is) {
    case 'off':
      return 'Switched off.';
    case 'needsSignIn':
      return state.signingIn
        ? 'Finish signing in in your browser.'
        : `It wants you to sign in. ${state.problem ?? ''}`.trim();
    case 'needsConsent':
      return 'This workspace asks to use it.';
    case 'starting':
      return 'Starting…';
    case 'ready':
      return [plural(state.offer.tools.size, 'tool'), ...state.offer.leftOut].join('. ');
    case 'failed':
      return state.reason;
  }
}
