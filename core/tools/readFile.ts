import * as z from 'zod/mini';
import { plural } from '../base/text';
import type { Span, ToolResult } from '../session/types';
import { NAME_THE_ENCODING } from '../workspace/files/encoding';
import { withLineFeeds } from '../workspace/files/lineEndings';
import { didYouMean } from '../workspace/files/nearName';
import { locateAllowed } from '../workspace/files/paths';
import { currentContents } from '../workspace/files/proposal';
import { sighting } from '../workspace/files/unread';
import type { Machine } from '../workspace/host';
import { defineTool, planRead } from './tool';

const PAGE_LINES = 2_000;

const count = z.optional(z.int().check(z.minimum(0)));
const schema = z.object({ path: z.string().check(z.minLength(1)), offset: count, limit: count, column: count });

type Page = z.infer<typeof schema>;

export const readFile = defineTool({
  name: 'read_file',
  face: { kind: 'read', verb: 'Read', compact: true },
  description:
    'Read a text file. Long files come in pages: offset is the first line (from 1), limit the number of lines.',
  schema,
  plan: (page, { machine, room }) =>
    planRead(machine, page.path, `read ${page.path}`, () => readPage(machine, page, room)),
});

export async function readPage(machine: Machine, page: Page, room: number): Promise<ToolResult> {
  const target = await locateAllowed(machine, page.path);
  const { file } = target;
  const contents = await currentContents(machine, file);
  if (!contents) throw new Error(`no such file (ENOENT). ${(await didYouMean(machine, target)) ?? ''}`.trim());
  const { text, summary, span } = paginate(withLineFeeds(contents.text).toWellFormed(), page, room);
  const { strays, encoding } = contents.format;
  const remark = strays ? `\n[Bytes that are not valid ${encoding} are shown as \ufffd. ${NAME_THE_ENCODING}]` : '';
  return { text: text + remark, summary, saw: sighting(file, contents, span) };
}

function paginate(text: string, { offset, limit, column }: Page, room: number): ToolResult & { span: Span } {
  if (text === '') return { text: '[The file is empty.]', summary: 'Empty', span: { from: 0, to: 0 } };
  const lines = text.split(/(?<=\n)/);
  const first = offset || 1;
  if (first > lines.length) throw new Error(`offset ${first} is past its end; it has ${plural(lines.length, 'line')}`);

  const from = lines.slice(0, first - 1).reduce((sum, line) => sum + line.length, column ?? 0);
  const wanted = lines
    .slice(first - 1, first - 1 + (limit || PAGE_LINES))
    .join('')
    .slice(column);
  const fitting = wanted.length <= room ? wanted : wanted.slice(0, wanted.lastIndexOf('\n', room - 1) + 1);
  if (fitting === '' && wanted !== '') {
    const next = `offset ${first} and column ${(column ?? 0) + room}`;
    return {
      text: `${wanted.slice(0, room)}\n[Line ${first} goes on. Read on with ${next}.]`,
      summary: `Part of line ${first}`,
      span: { from, to: from + room },
    };
  }

  const span = { from, to: from + fitting.length };
  if (fitting.length === text.length) return { text, summary: plural(lines.length, 'line'), span };
  const last = first + fitting.split(/(?<=\n)/).length - 1;
  const summary = `Lines ${first}–${last} of ${lines.length}`;
  const readOn = last < lines.length ? ` Read on with offset ${last + 1}.` : '';
  return { text: `${fitting}\n[${summary}.${readOn}]`, summary, span };
}
