// What an error from the SDK means.
import { describeError, errorCode } from '../../base/errors';
import { SdkError, SdkErrorCode, SdkHttpError, UnauthorizedError } from './sdk';

const MAX_CAUSE = 8_000;

export function isTimeout(error: unknown): boolean {
  return error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
}

export function wantsSignIn(error: unknown): boolean {
  return error instanceof UnauthorizedError || (error instanceof SdkHttpError && error.status === 401);
}

/** `fetch` fails with a TypeError. An HTTP error, such as for an expired session, also needs a fresh start. */
export function isUnreachable(error: unknown): boolean {
  return error instanceof TypeError || error instanceof SdkHttpError || wantsSignIn(error);
}

export function explain(error: unknown, seconds: number): string {
  if (isTimeout(error)) return `The server did not answer within ${seconds} s.`;
  // While it finds out which protocol the server speaks, the SDK wraps what went wrong.
  if (error instanceof SdkError && error.cause instanceof TypeError) return explain(error.cause, seconds);
  if (error instanceof TypeError && error.cause) {
    return `Cannot reach the server: ${describeError(error.cause) || errorCode(error.cause)}.`;
  }
  return (error instanceof SdkHttpError ? `HTTP ${error.status}. ` : '') + bounded(describeError(error));
}

/** The word at the cut goes too: half a token would not be recognised, and so not be masked. */
function bounded(cause: string): string {
  return cause.length > MAX_CAUSE ? cause.slice(0, MAX_CAUSE).replace(/\S{0,500}$/, '…') : cause;
}
