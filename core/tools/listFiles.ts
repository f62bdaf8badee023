import * as z from 'zod/mini';
import { plural } from '../base/text';
import type { ToolResult } from '../session/types';
import type { FileList } from '../workspace/search/files';
import { ignoredMatches, linksLeftOut, workspaceFiles } from '../workspace/search/files';
import { defineTool, planRead } from './tool';

const MAX_FILES = 50_000;
const MAX_CHARACTERS = 12_000;
const CHARS_FOR_NOTES = 200;

export const listFiles = defineTool({
  name: 'list_files',
  traits: {
    kind: 'read',
    title: 'List files',
    titleWith: { path: 'List', glob: 'List' },
    subject: 'glob',
    compact: true,
    explores: true,
  },
  description: 'List the files under a folder (default: all roots), without ignored ones. glob: like *.{ts,tsx}.',
  schema: () => z.object({ path: z.optional(z.string()), glob: z.optional(z.string()) }),
  plan: ({ path, glob }, { machine, signal, maxChars }) =>
    planRead(machine, path, `list ${path || 'the files'}`, async () => {
      const found = await workspaceFiles(machine, { folder: path, glob, limit: MAX_FILES }, signal);
      const { text, summary } = describeFiles(found, Math.min(maxChars, MAX_CHARACTERS) - CHARS_FOR_NOTES);
      const ignored = found.paths.length === 0 ? await ignoredMatches(machine, { path, glob }, signal) : '';
      return { text: text + ignored + (await linksLeftOut(machine, path)), summary };
    }),
});

function describeFiles({ paths, more, unreadable }: FileList, maxChars: number): ToolResult {
  const summary = `${more ? 'More than ' : ''}${plural(paths.length, 'file')}`;
  const whole = paths.join('\n');
  const lines = [whole.length > maxChars ? overview(paths, maxChars) : whole || '[No files.]'];
  if (more || whole.length > maxChars)
    lines.push(`[${summary}, not all shown. For more, give a narrower path or glob.]`);
  if (unreadable) lines.push('[Some folders could not be read.]');
  return { text: lines.join('\n'), summary };
}

/** The shape of a large tree tells more than its first few folders: as many levels as fit, and counts below them. */
function overview(paths: string[], maxChars: number): string {
  let fitting = '';
  for (let depth = 1; ; depth++) {
    const lines = foldedAt(paths, depth);
    const text = lines.join('\n');
    if (text.length <= maxChars) fitting = text;
    // A single folded line would say nothing about the folder that was asked for.
    else return fitting.includes('\n') ? fitting : text.slice(0, Math.max(0, text.lastIndexOf('\n', maxChars)));
  }
}

function foldedAt(paths: string[], depth: number): string[] {
  const counts = new Map<string, number>();
  for (const path of paths) {
    const names = path.split('/');
    const entry = names.length > depth ? `${names.slice(0, depth).join('/')}/` : path;
    counts.set(entry, (counts.get(entry) ?? 0) + 1);
  }
  return [...counts].map(([entry, count]) => (entry.endsWith('/') ? `${entry} (${plural(count, 'file')})` : entry));
}
