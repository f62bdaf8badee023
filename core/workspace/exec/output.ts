import { type StartOptions, startProcess } from './start';

const MAX_OUTPUT_LENGTH = 64 * 1024 * 1024;
const COMPLAINT_KEPT = 1_000;
const PATIENCE_SECONDS = 20;

/** What a short-lived program prints. Rejects if it fails, takes too long or prints too much. */
export async function outputOf(program: string, args: string[], options: StartOptions): Promise<string> {
  const { child, finish } = startProcess(program, args, options);
  const giveUp = new AbortController();
  const fail = (what: string): void => giveUp.abort(new Error(`${program} ${what}`));
  let output = '';
  let complaint = '';
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    if (output.length + chunk.length > MAX_OUTPUT_LENGTH) fail('printed more than 64 MB');
    else output += chunk;
  });
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    complaint = (complaint + chunk).slice(-COMPLAINT_KEPT);
  });

  const patience = setTimeout(fail, PATIENCE_SECONDS * 1_000, `did not finish in ${PATIENCE_SECONDS} s`);
  const status = await finish(giveUp.signal).finally(() => clearTimeout(patience));
  giveUp.signal.throwIfAborted();
  if (status !== 0) throw new Error(complaint.trim() || `${program} ended with ${status}`);
  return output;
}
