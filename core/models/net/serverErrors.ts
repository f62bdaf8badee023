// Turns what a server or the network reports into a failure that names the cause and the next step.
import type { IncomingHttpHeaders } from 'node:http';
import { describeError, errorCode } from '../../base/errors';
import { isObject } from '../../base/values';
import { Failure } from '../failure';
import { type Fields, fieldsOf, firstCount, listOf, parseJson, textOf } from '../json';
import * as wordings from './errorWordings';

/** A busy server is worth waiting a minute for. A plain 500 from a local server mostly comes again. */
const RETRIES: Record<number, number> = { 429: 6, 529: 6, 500: 2 };
/** A reply that is shorter than this cannot do any work. */
const LEAST_AFFORDABLE = 1_000;
/** The name of a header or a query parameter that carries a key, whether an adapter or the user set it. */
const CARRIES_KEY = /auth|key|token|secret/i;

interface Sent {
  url: URL;
  headers: Record<string, string>;
}

/** A response whose status is not a success. */
export function statusFailure(sent: Sent, status: number, headers: IncomingHttpHeaders, body: string): Failure {
  const { url } = sent;
  if (status >= 300 && status < 400) {
    // Following it would hand the key to an address that the user never named.
    const message = `${addressOf(url)} redirects elsewhere (HTTP ${status}). Correct the base URL.`;
    return new Failure('notFound', message, { said: headers.location });
  }
  const json = parseJson(body);
  const plain = body.trimStart().startsWith('<') ? '' : body;
  const error = errorIn(json ?? plain);
  const said = wordsOf(error);
  // A model's API refuses in JSON. A page or bare words come from something on the way to it.
  if (status === 403 && json === undefined && !wordings.ABOUT_KEY.test(said)) {
    const message = `Access to ${url.origin} was blocked (HTTP 403), probably by a web filter, a proxy or a firewall.`;
    return new Failure('unreachable', `${message} Check the network and the base URL.`, { said });
  }
  if (blamesKey(status, said) && !hasKey(sent)) {
    return new Failure('key', `The server wants an API key, and none was sent (HTTP ${status}). Set one.`, { said });
  }
  return asAdvised(classify(url, status, error, retryAfterSeconds(headers)), headers);
}

/** Anthropic and OpenAI say in a header whether to try again. */
function asAdvised(failure: Failure, headers: IncomingHttpHeaders): Failure {
  const advice = headers['x-should-retry'];
  if (advice !== 'true' && advice !== 'false') return failure;
  const facts = { retryAfterSeconds: retryAfterSeconds(headers), ...failure.facts, temporary: advice === 'true' };
  return new Failure(failure.problem, failure.message, facts);
}

function blamesKey(status: number | undefined, said: string): boolean {
  return status === 401 || (status === 403 && wordings.ABOUT_KEY.test(said)) || wordings.BAD_KEY.test(said);
}

function hasKey({ url, headers }: Sent): boolean {
  return [...Object.keys(headers), ...url.searchParams.keys()].some((name) => CARRIES_KEY.test(name));
}

/** An error inside a response that began as a success. */
export function streamFailure(url: URL, body: unknown): Failure {
  const error = errorIn(body);
  const status = [error.code, error.status].map(Number).find((code) => code >= 400 && code < 600);
  const named = [error.code, error.type].map((name) => wordings.STATUS_OF_NAME.get(textOf(name).toLowerCase()));
  return classify(url, status ?? firstCount(...named), error);
}

export function networkFailure(url: URL, error: unknown): Failure {
  const code = errorCode(error);
  switch (code) {
    case 'ECONNREFUSED':
      return new Failure(
        'unreachable',
        `The connection to ${url.origin} was refused: the server is not running there. Start it, or correct the base URL.`,
      );
    case 'ENOTFOUND':
      return new Failure('unreachable', `The host ${url.hostname} was not found. Check the base URL and the network.`);
    case 'EPROTO':
    case 'ERR_SSL_WRONG_VERSION_NUMBER':
      return new Failure(
        'unreachable',
        `No secure connection to ${url.origin} could be made. If it is a local server, try http://.`,
      );
    case 'ECONNRESET':
    case 'EPIPE':
      return new Failure('unreachable', `${url.origin} closed the connection before replying. Check its log.`, {
        temporary: true,
        interruption: 'drop',
      });
    default:
      return new Failure('unreachable', `Cannot reach ${url.origin}. ${adviceOn(code)}`, {
        said: describeError(error) || code,
        temporary: code === 'ETIMEDOUT' || code === 'EAI_AGAIN',
        interruption: 'drop',
      });
  }
}

function adviceOn(code: string | undefined): string {
  return code === 'EHOSTUNREACH' && process.platform === 'darwin'
    ? 'If it is on your local network, allow your editor or terminal under System Settings, Privacy & Security, Local Network.'
    : 'Check the base URL and the network.';
}

/** Without the query, which may hold a secret. */
export function addressOf(url: URL): string {
  return url.origin + url.pathname;
}

function classify(url: URL, status: number | undefined, error: Fields, askedWait?: number): Failure {
  const said = wordsOf(error);
  const retryAfterSeconds =
    askedWait ?? firstCount(error.resets_in_seconds) ?? retryDelayIn(error) ?? wordings.waitNamedIn(said);
  const passing = { said, temporary: true, retryAfterSeconds, retries: RETRIES[status ?? 0] };
  const http = status ? ` (HTTP ${status})` : '';
  const hasCode = (code: string): boolean => error.code === code || error.type === code;
  if (blamesKey(status, said)) {
    return new Failure('key', `The server refused the API key${http}. Set a key that may use this model.`, { said });
  }
  if (status === 403) {
    const message = `Access was denied${http}. Check that your account may use this model, from this network.`;
    return new Failure('key', message, { said });
  }
  if (status === 402 || hasCode('insufficient_quota') || wordings.NO_CREDIT.test(said)) {
    const affordable = wordings.affordableIn(said) ?? 0;
    // The next request has a longer prompt to pay for, so some room is left.
    const limits = affordable >= LEAST_AFFORDABLE ? { output: Math.floor(affordable * 0.9) } : undefined;
    return new Failure('key', `The API key's account has no credit left${http}. Check its billing.`, { said, limits });
  }
  if (status === 404 || status === 405 || hasCode('model_not_found') || wordings.NO_MODEL.test(said)) {
    const message = `The model or the address ${addressOf(url)} was not found${http}. Check the model name and the base URL.`;
    return new Failure('notFound', message, { said });
  }
  const perMinute = wordings.minuteLimitIn(said);
  if (perMinute) {
    const message = `The request is larger than your account may send in a whole minute${http}. Raise its limit, or use another model.`;
    // The server's estimate of the tokens is not ours.
    return new Failure('tooLarge', message, { said, limits: { [perMinute.name]: Math.floor(perMinute.tokens * 0.9) } });
  }
  if (status === 429 && (isDailyQuota(error) || hasCode('quota_exceeded'))) {
    const message = quotaUsedUp(http);
    return new Failure('rateLimit', message, {
      said,
      retryAfterSeconds: isDailyQuota(error) ? secondsToPacificMidnight() : askedWait,
    });
  }
  if (status === 429)
    return new Failure('rateLimit', `The server is limiting requests${http}. Try again later.`, passing);
  if (status === 408 || (status && status > 501)) {
    return new Failure('server', `The server is unavailable${http}. Try again later.`, passing);
  }
  // Checked first, because llama.cpp goes on to quote the history, which may say anything.
  const badHistory = wordings.BAD_HISTORY.test(said);
  if (!badHistory && (status === 413 || wordings.TOO_LARGE_CODES.some(hasCode) || wordings.TOO_LARGE.test(said))) {
    const limits = { window: firstCount(error.n_ctx, wordings.windowNamedIn(said)) };
    // The user sees this only once the request cannot be made any smaller.
    const room = limits.window ? `the model's window of ${limits.window.toLocaleString('en')} tokens` : 'the model';
    const message = `The request is too large for ${room}${http}. Give the model a larger context length, or use another.`;
    return new Failure('tooLarge', message, { said, limits });
  }
  if (badHistory || (status && status < 500)) {
    const limits = { output: wordings.outputNamedIn(said) };
    return new Failure('rejected', `The server rejected the request${http}.`, { said, limits });
  }
  return new Failure(
    'server',
    `The server reported an error${http}. Check its log, or try again.`,
    status === 500 ? passing : { said },
  );
}

function errorIn(body: unknown): Fields {
  const outer = Array.isArray(body) ? body[0] : body;
  const error = fieldsOf(outer).error ?? outer;
  if (typeof error !== 'string') return fieldsOf(error);
  // Ollama passes on its runner's error as JSON inside the text.
  const inner = fieldsOf(parseJson(error)).error;
  return isObject(inner) ? inner : { message: textOf(fieldsOf(outer).message) || error };
}

function wordsOf(error: Fields): string {
  const own = textOf(error.message) || textOf(error.Message) || textOf(error.detail) || describeFields(error);
  // OpenRouter says only that a provider failed, and attaches that provider's answer.
  const raw = textOf(fieldsOf(error.metadata).raw);
  return raw ? `${own}: ${wordsOf(errorIn(parseJson(raw) ?? raw))}` : own;
}

function describeFields(error: Fields): string {
  return Object.values(error).some(Boolean) ? JSON.stringify(error) : '';
}

export function quotaUsedUp(status = ''): string {
  return `The quota for this model is used up${status}. Wait until it is renewed, or use another model.`;
}

/** Gemini names a short wait even for this. */
function isDailyQuota(error: Fields): boolean {
  const violations = listOf(error.details).flatMap((detail) => listOf(fieldsOf(detail).violations));
  return violations.some((violation) => /PerDay|Daily/.test(textOf(fieldsOf(violation).quotaId)));
}

/** That is when Gemini's day ends. */
function secondsToPacificMidnight(): number {
  const time = new Date().toLocaleTimeString('en-GB', { timeZone: 'America/Los_Angeles', hourCycle: 'h23' });
  return 24 * 3600 - time.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0);
}

/** Gemini puts its wait in the body, as "34s". */
function retryDelayIn(error: Fields): number | undefined {
  const delays = listOf(error.details).map((detail) => Number.parseFloat(textOf(fieldsOf(detail).retryDelay)));
  return delays.find((seconds) => seconds >= 0);
}

function retryAfterSeconds({ 'retry-after': header, 'retry-after-ms': ms }: IncomingHttpHeaders): number | undefined {
  if (Number(ms) > 0) return Number(ms) / 1000;
  if (!header) return undefined;
  const seconds = Number.isNaN(Number(header)) ? (Date.parse(header) - Date.now()) / 1000 : Number(header);
  return Number.isFinite(seconds) ? Math.max(0, seconds) : undefined;
}
