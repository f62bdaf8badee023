// OAuth for a server over HTTP. The SDK speaks the protocol; this keeps the tokens and takes the browser's answer.
import { randomBytes } from 'node:crypto';
import { on, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Client, type OAuthClientProvider, UnauthorizedError } from '@modelcontextprotocol/client';
import { name, version } from '../../../package.json';
import { describeError } from '../../base/errors';
import type { Network } from '../../models/types';
import type { Address } from './launch';
import { httpTransport } from './transport';

const PATIENCE_MS = 5 * 60_000;
const NEEDS_CLIENT = 'It takes only clients that are registered with it. Give its entry "oauth": { "clientId": "…" }.';

type Saved<Method extends keyof OAuthClientProvider> = Parameters<
  Extract<OAuthClientProvider[Method], (...args: never[]) => unknown>
>[0];

interface Account {
  redirectUrl: string;
  client?: Saved<'saveClientInformation'>;
  tokens?: Saved<'saveTokens'>;
  discovery?: Saved<'saveDiscoveryState'>;
}

/** Uses and renews the stored tokens, and never opens a browser. Undefined if the user has not signed in. */
export async function storedSignIn(
  { url, oauth }: Address,
  keychain: Keychain,
): Promise<OAuthClientProvider | undefined> {
  const stored = await keychain.read(url);
  return stored
    ? providerFor(JSON.parse(stored), oauth, (account) => keychain.store(url, JSON.stringify(account)))
    : undefined;
}

/** Sends the user to the browser, and stores the tokens that come of it. */
export async function signIn(
  address: Address,
  keychain: Keychain,
  network: Network | undefined,
  canceled: AbortSignal,
): Promise<void> {
  const { url, oauth } = address;
  const callbacks = createServer().listen(oauth?.callbackPort ?? 0, '127.0.0.1');
  await once(callbacks, 'listening');
  const signal = AbortSignal.any([canceled, AbortSignal.timeout(PATIENCE_MS)]);
  const requests = on(callbacks, 'request', { signal }) as AsyncIterable<[IncomingMessage, ServerResponse]>;
  const client = new Client({ name, version }, { versionNegotiation: { mode: 'auto' } });
  try {
    const { port } = callbacks.address() as AddressInfo;
    // A client with a fixed port has its address registered, in the form that Claude Code uses.
    const redirectUrl = oauth?.callbackPort
      ? `http://localhost:${port}/callback`
      : await keychain.reachable(`http://127.0.0.1:${port}/`);
    const state = randomBytes(24).toString('hex');
    const authProvider: OAuthClientProvider = {
      ...providerFor({ redirectUrl }, oauth, (account) => keychain.store(url, JSON.stringify(account))),
      state: () => state,
      redirectToAuthorization: (page) => keychain.openInBrowser(checkedPage(page)),
    };
    const transport = httpTransport(address, network, authProvider);
    const refused = await client.connect(transport, { signal }).then(() => false, isUnauthorized);
    if (refused) await transport.finishAuth(await answerWith(state, requests));
  } catch (error) {
    if (/dynamic client registration/i.test(describeError(error))) throw new Error(NEEDS_CLIENT, { cause: error });
    throw signal.aborted ? new Error('The sign-in was not finished in the browser.', { cause: error }) : error;
  } finally {
    callbacks.close().closeIdleConnections();
    await client.close();
  }
}

function isUnauthorized(error: unknown): true {
  if (!(error instanceof UnauthorizedError)) throw error;
  return true;
}

/** The server names the page, and any other scheme could start a program. */
function checkedPage(page: URL): string {
  if (!/^https?:$/.test(page.protocol)) throw new Error('Its sign-in page is not an http or https address.');
  return page.href;
}

/** Any page in the browser can call this address, so only a request that knows `state` counts. */
async function answerWith(
  state: string,
  requests: AsyncIterable<[IncomingMessage, ServerResponse]>,
): Promise<URLSearchParams> {
  for await (const [request, response] of requests) {
    const answer = new URLSearchParams(request.url?.replace(/^[^?]*/, ''));
    const isOurs = answer.get('state') === state;
    response.writeHead(isOurs ? 200 : 404, { 'content-type': 'text/plain', connection: 'close' });
    response.end(isOurs ? 'You can close this page and go back to Holdfast.' : '');
    if (isOurs) return answer;
  }
  throw new Error('The browser did not answer.');
}

function providerFor(
  account: Account,
  oauth: Address['oauth'],
  store: (account: Account) => Promise<void>,
): OAuthClientProvider {
  let verifier = '';
  return {
    redirectUrl: account.redirectUrl,
    clientMetadata: {
      client_name: 'Holdfast',
      redirect_uris: [account.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: oauth?.clientSecret ? undefined : 'none',
    },
    clientInformation: () =>
      oauth?.clientId
        ? { ...account.client, client_id: oauth.clientId, client_secret: oauth.clientSecret }
        : account.client,
    // The entry's secret stays in the entry.
    saveClientInformation: (client) =>
      void Object.assign(account, { client: oauth?.clientId ? { ...client, client_secret: undefined } : client }),
    discoveryState: () => account.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(account, { discovery }),
    tokens: () => account.tokens,
    saveTokens: (tokens) => store(Object.assign(account, { tokens })),
    invalidateCredentials: () => store(Object.assign(account, { tokens: undefined })),
    codeVerifier: () => verifier,
    saveCodeVerifier(saved) {
      verifier = saved;
    },
    // The SDK then fails as unauthorised, and the user is offered a button.
    redirectToAuthorization: () => undefined,
  };
}

/** What signing in to a server needs from the editor. The command has none. */
export interface Keychain {
  /** From secret storage, by the server's address. */
  read(server: string): Promise<string | null>;
  store(server: string, secret: string): Promise<void>;
  /** The address at which the user's browser reaches a loopback address of this machine. */
  reachable(address: string): Promise<string>;
  openInBrowser(address: string): Promise<void>;
}
