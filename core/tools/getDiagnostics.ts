import * as z from 'zod/mini';
import { attempting } from '../base/errors';
import { plural } from '../base/text';
import type { Diagnostic } from '../protocol/agent';
import type { ToolResult } from '../session/types';
import { locate, locateAllowed } from '../workspace/files/locate';
import type { Machine } from '../workspace/host';
import { defineTool } from './tool';

const SHOWN = 50;
const MESSAGE_LENGTH = 300;

export const getDiagnostics = defineTool({
  name: 'get_diagnostics',
  traits: {
    kind: 'read',
    title: 'Problems',
    titleWith: { path: 'Problems in' },
    compact: true,
    explores: true,
    needsEditor: true,
  },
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
  return (await listProblems(machine, found)) ?? { text: 'The editor reports no problems.', summary: 'No problems' };
}

/** Errors first. A message can quote code, so ignored files are left out. Undefined if nothing is left. */
export async function listProblems(machine: Machine, diagnostics: Diagnostic[]): Promise<ToolResult | undefined> {
  const paths = new Map<string, string>();
  for (const file of new Set(diagnostics.map((problem) => problem.file))) {
    const { path, ignored } = await locate(machine, file);
    if (!ignored) paths.set(file, path);
  }
  const allowed = diagnostics.filter(({ file }) => paths.has(file));
  if (allowed.length === 0) return undefined;
  const lines = allowed
    .sort((a, b) => a.severity.localeCompare(b.severity))
    .slice(0, SHOWN)
    .map(
      ({ file, line, severity, message }) =>
        `${paths.get(file)}:${line} ${severity}: ${message.slice(0, MESSAGE_LENGTH)}`,
    );
  const more = allowed.length > SHOWN ? [`[and ${allowed.length - SHOWN} more]`] : [];
  return { text: [...lines, ...more].join('\n'), summary: plural(allowed.length, 'problem') };
}
