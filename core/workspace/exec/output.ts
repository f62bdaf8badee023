import { errorCode } from '../../base/errors';
import { type StartOptions, startProcess } from './start';

const COMPLAINT_KEPT = 1_000;

export interface OutputOptions extends Pick<StartOptions, 'cwd' | 'env'> {
  input?: string;
  /** How long it may take. */
  seconds?: number;
  /** How much it may print. */
  megabytes?: number;
  signal?: AbortSignal;
}

export async function outputOf(program: string, args: string[], options: OutputOptions): Promise<string> {
  return String(await bytesOf(program, args, options));
}

/** What a short-lived program prints. Rejects if it fails, takes too long or prints too much. */
export async function bytesOf(program: string, args: string[], options: OutputOptions): Promise<Buffer> {
  const { cwd, env, input, seconds = 20, megabytes = 64, signal } = options;
  const { child, finish } = startProcess(program, args, { cwd, env, takesInput: input !== undefined });
  const giveUp = new AbortController();
  const fail = (what: string): void => giveUp.abort(new Error(`${program} ${what}`));
  const chunks: Buffer[] = [];
  let length = 0;
  let complaint = '';
  child.stdout.on('data', (chunk: Buffer) => {
    length += chunk.length;
    if (length > megabytes * 1024 * 1024) fail(`printed more than ${megabytes} MB`);
    else chunks.push(chunk);
  });
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    complaint = (complaint + chunk).slice(-COMPLAINT_KEPT);
  });
  // A program that fails stops reading, and its own complaint says more than the broken pipe does.
  child.stdin?.on('error', (error) => errorCode(error) === 'EPIPE' || giveUp.abort(error)).end(input ?? '');

  const ended = signal ? AbortSignal.any([signal, giveUp.signal]) : giveUp.signal;
  const patience = setTimeout(fail, seconds * 1_000, `did not finish in ${seconds} s`);
  const status = await finish(ended).finally(() => clearTimeout(patience));
  ended.throwIfAborted();
  if (status !== 0) throw new Error(complaint.trim() || `${program} ended with ${status}`);
  return Buffer.concat(chunks);
}
