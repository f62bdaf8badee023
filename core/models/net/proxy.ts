// Which proxy a request goes through, and what to say when the proxy is at fault.
import type { Agent } from 'node:http';
import { unescape as decode } from 'node:querystring';
import { describeError, errorCode } from '../../base/errors';
import { Failure } from '../failure';
import type { Network } from '../types';

const LOOPBACK = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;
/** Chromium's no-proxy entry that sends even loopback requests through the proxy, to inspect them there. */
const PROXY_LOOPBACK = '<-loopback>';
const NO_ROUTE_CODES = ['ECONNREFUSED', 'ENOTFOUND', 'EHOSTUNREACH', 'ENETUNREACH'];

export interface ProxyServer {
  /** Holds no credentials, so it may be shown. */
  origin: string;
  /** The setting or variable that named it. */
  source: string;
  authorization?: string;
}

/** The editor's settings come first, then the variables. Nothing is returned for a direct connection. */
export function proxyFor(url: URL, network: Network = {}, env = process.env): ProxyServer | undefined {
  const scheme = url.protocol.slice(0, -1);
  const variable = [`${scheme}_proxy`, 'all_proxy']
    .flatMap((name) => [name, name.toUpperCase()])
    .find((name) => env[name]?.trim());
  const setting = network.proxy?.trim();
  const address = setting || (variable && env[variable]?.trim());
  if (!address) return undefined;
  if (goesDirect(url, network, env)) return undefined;
  const proxy = parseProxy(address, setting ? 'the http.proxy setting' : `${variable}`);
  return { ...proxy, authorization: network.proxyAuthorization?.trim() || proxy.authorization };
}

/** The agents are loaded here, so that a run without a proxy never pays for them. */
export async function proxyAgent(
  url: URL,
  proxy: ProxyServer,
  ca: string[] | undefined,
  signal: AbortSignal,
): Promise<Agent> {
  const { origin, authorization } = proxy;
  if (authorization && /[^\x20-\x7e]/.test(authorization)) {
    throw new Failure(
      'setup',
      'The http.proxyAuthorization setting holds a character that cannot be sent. Copy it again.',
    );
  }
  // Without the signal, Stop would leave the socket open while the proxy has yet to answer.
  const options = { ca, signal, headers: authorization ? { 'Proxy-Authorization': authorization } : {} };
  if (url.protocol === 'https:') return new (await import('https-proxy-agent')).HttpsProxyAgent(origin, options);
  return new (await import('http-proxy-agent')).HttpProxyAgent(origin, options);
}

/** The proxy itself answered, with a status that is not a success. */
export function proxyRefusal(url: URL, { origin, source, authorization }: ProxyServer, status: number): Failure {
  if (status === 407) {
    const cause = authorization ? 'refused the user name and password' : 'wants a user name and password';
    const advice = `Give them in ${source}, as http://name:password@host:port.`;
    return new Failure('unreachable', `The proxy ${origin} ${cause} (HTTP 407). ${advice}`);
  }
  const advice = 'Check the base URL, have the proxy allow that host, or list it in http.noProxy or NO_PROXY.';
  const message = `The proxy ${origin} did not connect to ${url.host} (HTTP ${status}). ${advice}`;
  return new Failure('unreachable', message, { temporary: status >= 502 && status <= 504 });
}

/** Behind a proxy, the only host that we look up and connect to is the proxy. */
export function proxyUnreachable({ origin, source }: ProxyServer, error: unknown): Failure | undefined {
  if (!NO_ROUTE_CODES.includes(errorCode(error) ?? '')) return undefined;
  const message = `Cannot reach the proxy ${origin}. Start it, or correct ${source}.`;
  return new Failure('unreachable', message, { said: describeError(error) });
}

export function goesDirect(url: URL, { noProxy }: Network = {}, env = process.env): boolean {
  const exceptions = noProxy?.length ? noProxy : (env.no_proxy || env.NO_PROXY || '').split(/[,\s]/);
  const entries = exceptions.map((entry) => entry.trim().toLowerCase()).filter(Boolean);
  if (LOOPBACK.test(url.hostname) && !entries.includes(PROXY_LOOPBACK)) return true;
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const names = [url.hostname, `${url.hostname}:${port}`, url.hostname.replace(/^\[|\]$/g, '')];
  return entries.some((entry) => {
    // As in curl, a domain stands for its subdomains too.
    const domain = entry.replace(/^\*?\./, '');
    return entry === '*' || names.some((name) => name === domain || name.endsWith(`.${domain}`));
  });
}

// The message does not quote the address, which may hold a password.
function parseProxy(address: string, source: string): ProxyServer {
  const whole = address.includes('://') ? address : `http://${address}`;
  const url = /^https?:/i.test(whole) && URL.canParse(whole) ? new URL(whole) : undefined;
  // An unescaped "/", "?" or "#" in a password would make the user name pass for the host.
  if (!url || `${url.pathname}${url.search}${url.hash}`.includes('@')) {
    const advice = 'Correct it, with any symbol in its password percent-encoded.';
    throw new Failure('setup', `The proxy in ${source} is not an http:// or https:// address. ${advice}`);
  }
  if (!url.username && !url.password) return { origin: url.origin, source };
  const credentials = Buffer.from(decode(`${url.username}:${url.password}`)).toString('base64');
  return { origin: url.origin, source, authorization: `Basic ${credentials}` };
}

/** The editor's proxy settings, as a program expects them. */
export function proxyVariables({ proxy, noProxy }: Network = {}): Record<string, string> {
  const variables = { http_proxy: proxy?.trim(), https_proxy: proxy?.trim(), no_proxy: noProxy?.join(',') };
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) =>
      value
        ? [
            [name, value],
            [name.toUpperCase(), value],
          ]
        : [],
    ),
  );
}
