// Turns what a server or the network reports into a failure that names the cause and the next step.
import type { IncomingHttpHeaders } from 'node:http';
import { describeError, errorCode } from '../errors';
import { Failure } from './failure';
import { type Fields, fieldsOf, firstCount, parseJson, textOf } from './json';

const TEMPORARY_STATUSES = [408, 502, 503, 504, 529];
const TOO_LARGE_CODES = ['context_length_exceeded', 'exceed_context_size_error', 'request_too_large'];

// Most servers give these errors no code of their own, so their wording is all there is to go by.
const TOO_LARGE = /context (?:length|size|window)|(?:prompt|input) is too long|maximum number of tokens allowed/i;
const BAD_HISTORY = /failed to parse tool call arguments|roles must alternate/i;
const NAMED_WINDOW = /context (?:length|size|window)(?: is| of)?(?: only)? \(?(\d+)|tokens > (\d+) maximum/i;
const NAMED_OUTPUT = /max_(?:completion_)?tokens.{0,80}?(?:at most|less than or equal to|\[1,) `?(\d+)/i;

/** A response whose status is not a success. */
export function statusFailure(url: URL, status: number, headers: IncomingHttpHeaders, body: string): Failure {
  if (status >= 300 && status < 400) {
    // Following it would hand the key to an address that the user never named.
    const message = `${addressOf(url)} redirects elsewhere (HTTP ${status}). Correct the base URL.`;
    return new Failure('notFound', message, { said: headers.location });
  }
  const json = parseJson(body);
  const plain = body.trimStart().startsWith('<') ? '' : body;
  return classify(url, status, errorIn(json ?? plain), retryAfterSeconds(headers['retry-after']));
}

/** An error inside a response that began as a success. */
export function streamFailure(url: URL, body: unknown): Failure {
  const error = errorIn(body);
  const status = [error.code, error.status].map(Number).find((code) => code >= 400 && code < 600);
  return classify(url, status, error);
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
    case 'ECONNRESET':
    case 'EPIPE':
      return new Failure('unreachable', `${url.origin} closed the connection before replying. Check its log.`, {
        temporary: true,
        interruption: 'drop',
      });
    default:
      return new Failure('unreachable', `Cannot reach ${url.origin}. Check the base URL and the network.`, {
        said: describeError(error) || code,
        temporary: code === 'ETIMEDOUT' || code === 'EAI_AGAIN',
        interruption: 'drop',
      });
  }
}

/** Without the query, which may hold a secret. */
export function addressOf(url: URL): string {
  return url.origin + url.pathname;
}

function classify(url: URL, status: number | undefined, error: Fields, retryAfterSeconds?: number): Failure {
  const said = textOf(error.message) || textOf(error.detail) || describeFields(error);
  const http = status ? ` (HTTP ${status})` : '';
  const hasCode = (code: string): boolean => error.code === code || error.type === code;
  if (status === 401 || status === 403) {
    return new Failure('key', `The server refused the API key${http}. Set a key that may use this model.`, { said });
  }
  if (status === 402 || hasCode('insufficient_quota')) {
    return new Failure('key', `The API key's account has no credit left${http}. Check its billing.`, { said });
  }
  if (status === 404 || status === 405) {
    const message = `The model or the address ${addressOf(url)} was not found${http}. Check the model name and the base URL.`;
    return new Failure('notFound', message, { said });
  }
  if (status === 429) {
    const facts = { said, temporary: true, retryAfterSeconds };
    return new Failure('rateLimit', `The server is limiting requests${http}. Try again later.`, facts);
  }
  if (status && TEMPORARY_STATUSES.includes(status)) {
    const facts = { said, temporary: true, retryAfterSeconds };
    return new Failure('server', `The server is unavailable${http}. Try again later.`, facts);
  }
  // Checked first, because llama.cpp goes on to quote the history, which may say anything.
  const badHistory = BAD_HISTORY.test(said);
  if (!badHistory && (status === 413 || TOO_LARGE_CODES.some(hasCode) || TOO_LARGE.test(said))) {
    const limits = { window: firstCount(error.n_ctx, numberIn(said, NAMED_WINDOW)) };
    const message = `The conversation is too large for the model${http}. Start a new one, or use a larger context window.`;
    return new Failure('tooLarge', message, { said, limits });
  }
  if (badHistory || (status && status < 500)) {
    const limits = { output: numberIn(said, NAMED_OUTPUT) };
    return new Failure('rejected', `The server rejected the request${http}.`, { said, limits });
  }
  return new Failure('server', `The server reported an error${http}. Check its log, or try again.`, { said });
}

function errorIn(body: unknown): Fields {
  const outer = Array.isArray(body) ? body[0] : body;
  const error = fieldsOf(outer).error ?? outer;
  return typeof error === 'string' ? { message: textOf(fieldsOf(outer).message) || error } : fieldsOf(error);
}

function describeFields(error: Fields): string {
  return Object.values(error).some(Boolean) ? JSON.stringify(error) : '';
}

function numberIn(text: string, pattern: RegExp): number | undefined {
  return firstCount(...(pattern.exec(text) ?? []).slice(1).map(Number));
}

function retryAfterSeconds(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const seconds = Number.isNaN(Number(header)) ? (Date.parse(header) - Date.now()) / 1000 : Number(header);
  return Number.isFinite(seconds) ? Math.max(0, seconds) : undefined;
}
