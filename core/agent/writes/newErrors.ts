import { describeError } from '../../base/errors';
import type { Diagnostic } from '../../protocol/agent';
import { listProblems } from '../../tools/getDiagnostics';
import type { Machine } from '../../workspace/host';

/** Call before a write. The function it gives tells, after the write, the errors that are new. It never throws. */
export async function watchErrors(machine: Machine, file: string, exists: boolean): Promise<() => Promise<string>> {
  const { editor } = machine;
  if (!editor) return async () => '';
  const errors = async (settle: boolean): Promise<Diagnostic[]> =>
    (await editor.diagnostics({ file, settle }).catch(reportUnavailable)).filter(
      ({ severity }) => severity === 'error',
    );
  // Lines move, so an error is known by its message.
  const known = exists ? (await errors(false)).map(({ message }) => message) : [];
  const isNew = ({ message }: Diagnostic): boolean =>
    !known.includes(message) || known.splice(known.indexOf(message), 1).length === 0;
  return async () => {
    const fresh = await listProblems(machine, (await errors(true)).filter(isNew));
    return fresh ? `New errors in this file:\n${fresh.text}` : '';
  };
}

function reportUnavailable(error: unknown): Diagnostic[] {
  console.error(`Diagnostics are unavailable: ${describeError(error)}`);
  return [];
}
