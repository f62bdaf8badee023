// A Jupyter notebook as the model sees and edits it: cells, not the JSON that holds them.
import { stripVTControlCharacters } from 'node:util';
import { newId } from '../../base/ids';
import { clip } from '../../base/text';
import { fieldsOf, listOf, parseJson, textOf } from '../../models/json';
import type { Edit } from '../../salvage/types';
import { applyEdits, type Edited } from './applyEdits';

const OUTPUT_SHOWN = 1_000;
/** Stands between the cells while they are edited as one text, so that "exactly once" holds across all of them. */
const BETWEEN_CELLS = '\n\0\n';
/** A model adds a cell as it was shown cells. */
const HEADING = /\n*^\[Cell \d+: (code|markdown|raw)\][ \t]*$\n?/im;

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
    const [own = '', ...added] = source.split(HEADING);
    if (/^\[(?:Output of cell|Cell) \d+/im.test(source.split(HEADING).join('\n')) || (added.length > 0 && !own.trim()))
      throw new Error(
        'a new cell goes after the text of an old one, under a line such as [Cell 2: code], and has no output',
      );
    const cell = node.parent?.parent;
    if (cell && added.length > 0) {
      const after = cell.offset + cell.length;
      result = result.slice(0, after) + newCells(text, cell.offset, added) + result.slice(after);
    }
    const end = node.offset + node.length;
    result = result.slice(0, node.offset) + laidOutLike(text.slice(node.offset, end), own) + result.slice(end);
  }
  return { ...edited, text: result };
}

/** `parts` are a kind and a source for each. They are laid out like the cell at `offset`, and have ids if it has one. */
function newCells(text: string, offset: number, parts: string[]): string {
  const indent = /(?:\r?\n[ \t]*)?$/.exec(text.slice(Math.max(0, offset - 100), offset))?.[0] ?? '';
  const step = /^\{\r?\n([ \t]*)/.exec(text)?.[1] ?? '';
  const hasIds = cellsOf(text)?.some(({ id }) => id !== undefined);
  return parts
    .flatMap((kind, at) => {
      if (at % 2 === 1) return [];
      const [cell_type, source] = [kind.toLowerCase(), (parts[at + 1] ?? '').trimEnd().split(/(?<=\n)/)];
      const ofCode = cell_type === 'code' && { execution_count: null, outputs: [] };
      const cell = { cell_type, ...(hasIds && { id: newId() }), metadata: {}, ...ofCode, source };
      return `,${indent}${JSON.stringify(cell, null, indent && step).replaceAll('\n', indent)}`;
    })
    .join('');
}

function laidOutLike(old: string, source: string): string {
  if (!old.startsWith('[')) return JSON.stringify(source);
  const lines = source.split(/(?<=\n)/).flatMap((line) => (line ? JSON.stringify(line) : []));
  const before = /^\[(\s*)/.exec(old)?.[1] ?? '';
  const after = old.slice(old.slice(0, -1).trimEnd().length, -1);
  return lines.length > 0 ? `[${before}${lines.join(`,${before}`)}${after}]` : '[]';
}
