import * as z from 'zod/mini';
import type { ToolResult } from '../session/types';
import { readBytes } from '../workspace/files/contents';
import { currentContents } from '../workspace/files/current';
import { NAME_THE_ENCODING } from '../workspace/files/encoding';
import { readInParts } from '../workspace/files/inParts';
import { locateAllowed } from '../workspace/files/locate';
import { didYouMean, refuseFolder } from '../workspace/files/nearName';
import { isNotebook } from '../workspace/files/paths';
import { NOTHING } from '../workspace/files/unread';
import type { Machine } from '../workspace/host';
import { imageFrom } from './images';
import { Paginator } from './paginate';
import { count, defineTool, planRead } from './tool';

const IMAGE_NAME = /\.(?:png|jpe?g|gif|webp)$/i;
const NUMBER_LENGTH = 5;

const schema = () =>
  z.object({ path: z.string().check(z.minLength(1)), offset: count(), limit: count(), column: count() });

type Page = z.infer<ReturnType<typeof schema>>;

export const readFile = defineTool({
  name: 'read_file',
  traits: { kind: 'read', title: 'Read', compact: true, explores: true },
  description:
    'Read a text file, an image or a notebook. Long files come in pages: offset is the first line (from 1), limit the number of lines. The number and tab before each line are no part of the file.',
  schema,
  plan: (page, { machine, maxChars, lean }) =>
    planRead(machine, page.path, `read ${page.path}`, () => readPage(machine, page, maxChars, !lean)),
});

export async function readPage(machine: Machine, page: Page, maxChars: number, numbered = false): Promise<ToolResult> {
  const target = await locateAllowed(machine, page.path);
  await refuseFolder(machine, target);
  const { file } = target;
  const image = await readImage(file);
  if (image) return image;
  const paginator = new Paginator(page, maxChars, numbered ? NUMBER_LENGTH : 0);
  const read = await readInParts(machine, file, (part) => paginator.add(part));
  if (!read)
    throw new Error(`no such file (ENOENT). ${(await didYouMean(machine, target)) ?? 'Find it with list_files.'}`);
  const cells = isNotebook(file) ? await readCells(machine, file) : undefined;
  const { text, summary, span } = (cells ? new Paginator(page, maxChars).add(cells) : paginator).page();
  const { strays, encoding } = read.format;
  const remark = strays ? `\n[Bytes that are not valid ${encoding} are shown as \ufffd. ${NAME_THE_ENCODING}]` : '';
  // Cells are not the file's own text, so they give no right to replace it.
  const shown = { ...(cells ? NOTHING : { ...span, line: page.offset || 1 }), length: paginator.length, encoding };
  return { text: text + remark, summary, numbered: numbered || undefined, fileSeen: { file, hash: read.hash, shown } };
}

async function readCells(machine: Machine, file: string): Promise<string | undefined> {
  const { asCells } = await import('../workspace/edits/notebook');
  return asCells((await currentContents(machine, file))?.text ?? '')?.toWellFormed();
}

async function readImage(file: string): Promise<ToolResult | undefined> {
  const bytes = IMAGE_NAME.test(file) ? await readBytes(file) : undefined;
  const image = bytes && imageFrom(bytes);
  return image && { text: '[An image. It follows.]', summary: 'Image', images: [image] };
}
