import { isObject } from '../base/values';
import { pieceOfPatch } from './patch';
import type { Scanner } from './scanner';
import type { Edit, Piece, TextKind } from './types';

/** Everything that has arrived, with the open string in its place. For showing and replaying a call. */
export function partialArgs({ value, open }: Scanner): Record<string, unknown> {
  if (!isObject(value)) return {};
  return (open ? withValue(value, open.path, open.text) : value) as Record<string, unknown>;
}

function withValue(container: unknown, [key, ...rest]: (string | number)[], text: string): unknown {
  if (key === undefined) return text;
  const inner = withValue((container as Record<string | number, unknown>)[key], rest, text);
  return Array.isArray(container)
    ? [...container.slice(0, Number(key)), inner]
    : { ...(container as object), [key]: inner };
}

/** The arguments so far, and the name of the one whose string is still open. */
export interface Arrived {
  args: Record<string, unknown>;
  open?: string;
}

export function arrivedIn(scanner: Scanner): Arrived {
  return { args: partialArgs(scanner), open: scanner.open?.path.at(-1)?.toString() };
}

/** The file text in a call to a writing tool, if any has arrived. */
export function recoverPiece(kind: TextKind | undefined, { args, open }: Arrived): Piece | undefined {
  const path = typeof args.path === 'string' && args.path !== '' && open !== 'path' ? args.path : undefined;
  if (kind === 'patch') return typeof args.input === 'string' ? pieceOfPatch(args.input) : undefined;
  if (kind === 'edits') return recoverEdit(path, args.edits, open);
  if (!kind || typeof args.content !== 'string' || args.content === '') return undefined;
  return {
    path,
    text: args.content,
    more: args.more === true,
    startsAfresh: kind === 'file',
    closed: open !== 'content',
  };
}

function recoverEdit(path: string | undefined, edits: unknown, open: Arrived['open']): Piece | undefined {
  if (!Array.isArray(edits) || !edits.every(isEdit) || open === 'old_text') return undefined;
  const last = edits.at(-1);
  if (!last?.new_text) return undefined;
  const edit = {
    whole: edits.slice(0, -1),
    oldText: last.old_text,
    replaceAll: last.replace_all === true || undefined,
  };
  return { path, text: last.new_text, edit, startsAfresh: true, closed: open !== 'new_text' };
}

function isEdit(value: unknown): value is Edit {
  const { old_text, new_text } = (value ?? {}) as Partial<Edit>;
  return typeof old_text === 'string' && typeof new_text === 'string';
}
