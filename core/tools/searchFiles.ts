import * as z from 'zod/mini';
import { plural } from '../base/text';
import type { ToolResult } from '../session/types';
import { encodingOf, formatNamed } from '../workspace/files/encoding';
import { absolutePath } from '../workspace/files/paths';
import type { Machine } from '../workspace/host';
import { ignoredMatches, linksLeftOut } from '../workspace/search/files';
import { ripgrepLabel, searchLines } from '../workspace/search/searchLines';
import { count, defineTool, planRead, type ToolContext } from './tool';

const MAX_CHARACTERS = 20_000;
const CHARS_FOR_NOTES = 200;
const MAX_COLUMNS = 300;
const MAX_CONTEXT_LINES = 10;
const FORMAT = ['--null', '--with-filename', '--line-number', '--crlf', '--max-columns-preview'];

const schema = () =>
  z.object({
    pattern: z.string().check(z.minLength(1)),
    path: z.optional(z.string()),
    glob: z.optional(z.string()),
    literal: z.optional(z.boolean()),
    ignore_case: z.optional(z.boolean()),
    context: count(),
    mode: z.optional(z.enum(['lines', 'files', 'count'])),
    multiline: z.optional(z.boolean()),
  });

type Query = z.infer<ReturnType<typeof schema>>;

export const searchFiles = defineTool({
  name: 'search_files',
  traits: { kind: 'read', title: 'Search', subject: 'pattern', compact: true, explores: true },
  description: 'Search the lines of saved files for a ripgrep regex, or literal text. context: lines round each match.',
  schema,
  plan: (query, context) =>
    planRead(context.machine, query.path, `search ${query.path || 'the files'}`, () => search(query, context)),
});

async function search(query: Query, { machine, signal, maxChars }: ToolContext): Promise<ToolResult> {
  const { mode = 'lines' } = query;
  const lines: string[] = [];
  let left = Math.min(maxChars, MAX_CHARACTERS) - CHARS_FOR_NOTES;
  let matches = 0;
  const args = [...(await encodingArgs(machine, query)), ...toArgs(query)];
  const end = await searchLines(machine, query, args, signal, (path, numbered, isSecret) => {
    if (isSecret) return true;
    // ripgrep's remark on a binary file is no match, and runs into the file's name.
    if (!numbered) return true;
    const isMatch = mode !== 'lines' || /^\d+:/.test(numbered);
    const line = mode === 'files' ? path : `${path}${isMatch ? ':' : '-'}${numbered.replace(/\r$/, '')}`;
    left -= line.length + 1;
    if (left < 0) return false;
    lines.push(line);
    if (isMatch) matches++;
    return true;
  });

  const summary = `${end === 'cut' ? 'At least ' : ''}${plural(matches, mode === 'lines' ? 'matching line' : 'matching file')}`;
  if (end === 'cut') lines.push('[There is more. Give a narrower pattern, path or glob.]');
  if (lines.length === 0) {
    lines.push(
      `[No matches. Binary, secret and ignored files are not searched.]${await ignoredMatches(machine, query, signal)}`,
    );
  }
  if (end === 'unreadable') lines.push('[Some files could not be read.]');
  return { text: lines.join('\n') + (await linksLeftOut(machine, query.path)), summary };
}

/** One encoding serves a whole search: that of the file or folder searched. A BOM still overrules it. */
async function encodingArgs(machine: Machine, { path, pattern }: Query): Promise<string[]> {
  const place = path ? absolutePath(machine.roots, path) : machine.roots[0];
  if (place === undefined) return [];
  const { encoding } = formatNamed(await encodingOf(machine, place));
  if (encoding === 'utf-8') return [];
  const label = ripgrepLabel(encoding);
  if (label) return [`--encoding=${label}`];
  if (/\P{ASCII}/u.test(pattern)) throw new Error(`only ASCII can be searched for in ${encoding}`);
  return [];
}

function toArgs({ pattern, literal, ignore_case, context = 0, mode = 'lines', multiline }: Query): string[] {
  if (pattern.includes('\0')) throw new Error('the pattern holds a NUL character');
  return [
    ...FORMAT,
    `--max-columns=${MAX_COLUMNS}`,
    mode === 'lines' ? `--context=${Math.min(context, MAX_CONTEXT_LINES)}` : '--count',
    ...(multiline ? ['--multiline'] : []),
    ...(literal ? ['--fixed-strings'] : []),
    ...(ignore_case ? ['--ignore-case'] : []),
    '--regexp',
    pattern,
  ];
}
