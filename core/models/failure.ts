import { describeError } from '../base/errors';
import type { Problem } from '../session/types';
import type { ReportedLimits } from './providers/adapter';

const MAX_QUOTE_LENGTH = 300;
const MIN_SECRET_LENGTH = 6;

interface Facts {
  /** The server's own words. They may be long or hold the key, so they are shown only through `quote`. */
  said?: string;
  /** The same request may succeed later. */
  temporary?: boolean;
  /** How often it is worth trying again, if not as often as usual. */
  retries?: number;
  retryAfterSeconds?: number;
  /** Limits that the error gave away. */
  limits?: ReportedLimits;
  /** What to call it if part of the reply had arrived. The default is `error`. */
  interruption?: 'drop' | 'eof' | 'idle';
}

/** Why an attempt broke off. Its message names the cause and the next step. */
export class Failure extends Error {
  constructor(
    readonly problem: Problem,
    message: string,
    readonly facts: Facts = {},
  ) {
    super(message);
  }
}

export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  return new Failure('server', 'The reply could not be read.', { said: describeError(error) });
}

/** A server may repeat what it was sent. Values too short to be secrets are left, or they would garble its words. */
export function withoutValues(failure: Failure, headerValues: string[]): Failure {
  const secrets = headerValues.flatMap((value) => [value, value.replace(/^(?:Bearer|Basic) +/i, '')]);
  let { said } = failure.facts;
  for (const secret of secrets) if (secret.length >= MIN_SECRET_LENGTH) said = said?.replaceAll(secret, '[header]');
  return new Failure(failure.problem, failure.message, { ...failure.facts, said });
}

export function explain(failure: Failure, apiKey: string | undefined): string {
  const said = quote(failure.facts.said ?? '', apiKey);
  return said ? `${failure.message} Details: ${said}` : failure.message;
}

/** Makes a server's text fit to show: one short line, without the key or terminal controls. */
export function quote(text: string, apiKey: string | undefined): string {
  const line = (apiKey ? text.replaceAll(apiKey, '[key]') : text).replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return (line.length > MAX_QUOTE_LENGTH ? `${line.slice(0, MAX_QUOTE_LENGTH)}…` : line).toWellFormed();
}

/** The cause, without the advice that follows it. */
export function firstSentence(message: string): string {
  return message.replace(/\. .*/, '.');
}
