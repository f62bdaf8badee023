import * as z from 'zod/mini';
import { attempting, describeError } from '../base/errors';
import { plural } from '../base/text';
import type { Diagnostic } from '../protocol/agent';
import type { ToolResult } from '../session/types';
import { locate, locateAllowed } from '../workspace/files/paths';
import type { Machine } from '../workspace/host';
import { defineTool } from './tool';

const SHOWN = 50;
const MESSAGE_LENGTH = 300;

export const getDiagnostics = defineTool({
  name: 'get_diagnostics',
  face: { kind: 'read', verb: 'Problems', verbWith: { path: 'Problems in' }, compact: true, explores: true },
  description: "The editor's current errors and warnings, for one file or for all.",
  schema: () => z.object({ path: z.optional(z.string()) }),
  plan: async ({ path }, { machine }) => ({
    effects: [{ kind: 'read', path: path || '.', cautions: [] }],
    run: async () => ({ result: await describeDiagnostics(machine, path) }),
  }),
});

export async function describeDiagnostics(machine: Machine, path: string | undefined): Promise<ToolResult> {
  if (!machine.editor) {
    return {
      text: "Diagnostics come from the editor, and there is none here. Run the project's own checks instead.",
      summary: 'No editor',
    };
  }
  const target =
    path && path !== '.' ? await attempting(`check ${path}`, () => locateAllowed(machine, path)) : undefined;
  const found = await machine.editor.diagnostics({ file: target?.file, settle: target !== undefined });
  if (found.length === 0) return { text: 'The editor reports no problems.', summary: 'No problems' };
  return {
    text: (await listed(machine, found)) || 'The editor reports no problems.',
    summary: plural(found.length, 'problem'),
  };
}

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
    const fresh = (await errors(true)).filter(isNew);
    return fresh.length > 0 ? `New errors in this file:\n${await listed(machine, fresh)}` : '';
  };
}

/** Errors first. A message can quote code, so ignored files are left out. */
async function listed(machine: Machine, diagnostics: Diagnostic[]): Promise<string> {
  const shown = diagnostics.toSorted((a, b) => a.severity.localeCompare(b.severity)).slice(0, SHOWN);
  const lines = await Promise.all(
    shown.map(async ({ file, line, severity, message }) => {
      const { path, ignored } = await locate(machine, file);
      return ignored ? [] : [`${path}:${line} ${severity}: ${message.slice(0, MESSAGE_LENGTH)}`];
    }),
  );
  const more = diagnostics.length > SHOWN ? [`[and ${diagnostics.length - SHOWN} more]`] : [];
  return [...lines.flat(), ...more].join('\n');
}

function reportUnavailable(error: unknown): Diagnostic[] {
  console.error(`Diagnostics are unavailable: ${describeError(error)}`);
  return [];
}
