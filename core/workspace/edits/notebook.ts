// A Jupyter notebook as the model sees and edits it: cells, not the JSON that holds them.
import { stripVTControlCharacters } from 'node:util';
import { clip } from '../../base/text';
import { fieldsOf, listOf, parseJson, textOf } from '../../models/json';
import type { Edit } from '../../salvage/types';
import { applyEdits, type Edited } from './applyEdits';

const OUTPUT_SHOWN = 1_000;
/** Stands between the cells while they are edited as one text, so that "exactly once" holds across all of them. */
const BETWEEN_CELLS = '\n\0\n';

/** Undefined if the text is not a notebook. */
export function cellsOf(text: string): Record<string, unknown>[] | undefined {
  const { cells } = fieldsOf(parseJson(text));
  return Array.isArray(cells) ? cells.map(fieldsOf) : undefined;
}

export function asCells(text: string): string | undefined {
  return cellsOf(text)
    ?.map(({ cell_type, source, outputs }, index) => {
      const printed = stripVTControlCharacters(listOf(outputs).map(describeOutput).join('\n')).trim();
      const output = printed && `[Output of cell ${index + 1}]\n${clip(printed, OUTPUT_SHOWN)}\n`;
      return `[Cell ${index + 1}: ${textOf(cell_type)}]\n${joined(source)}\n${output}`;
    })
    .join('\n');
}

function describeOutput(output: unknown): string {
  const { text, data, ename, evalue } = fieldsOf(output);
  if (ename) return `${textOf(ename)}: ${textOf(evalue)}`;
  const { 'text/plain': plain, ...others } = fieldsOf(data);
  return [joined(text ?? plain).trimEnd(), ...Object.keys(others).map((type) => `(${type}, not shown)`)].join(' ');
}

/** The format allows a text to be one string or a list of lines. */
function joined(text: unknown): string {
  return Array.isArray(text) ? text.map(textOf).join('') : textOf(text);
}

/** Applies edits to the cells' sources. All other bytes of the notebook stay as they are. */
export async function editCells(text: string, edits: Edit[]): Promise<Edited> {
  const sources = (cellsOf(text) ?? []).map(({ source }) => joined(source));
  const edited = await applyEdits(sources.join(BETWEEN_CELLS), edits);
  const changed = edited.text.split(BETWEEN_CELLS);
  if (changed.length !== sources.length) throw new Error('an edit must stay inside one cell of a notebook');

  const { parseTree, findNodeAtLocation } = await import('jsonc-parser');
  const tree = parseTree(text);
  let result = text;
  // From the last cell back, so that the offsets of the earlier ones hold.
  for (const [index, source] of [...changed.entries()].reverse()) {
    if (source === sources[index]) continue;
    const node = tree && findNodeAtLocation(tree, ['cells', index, 'source']);
    if (!node) throw new Error(`cell ${index + 1} has no source`);
    const end = node.offset + node.length;
    result = result.slice(0, node.offset) + laidOutLike(text.slice(node.offset, end), source) + result.slice(end);
  }
  return { ...edited, text: result };
}

function laidOutLike(old: string, source: string): string {
  if (!old.startsWith('[')) return JSON.stringify(source);
  const lines = source.split(/(?<=\n)/).flatMap((line) => (line ? JSON.stringify(line) : []));
  const before = /^\[(\s*)/.exec(old)?.[1] ?? '';
  const after = old.slice(old.slice(0, -1).trimEnd().length, -1);
  return lines.length > 0 ? `[${before}${lines.join(`,${before}`)}${after}]` : '[]';
}
