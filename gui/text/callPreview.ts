import { plural } from '../../core/base/text';
import type { ToolFace } from '../../core/protocol/tools';
import { pathsIn } from '../../core/salvage/patch';
import { arrivedIn, partialArgs, recoverPiece } from '../../core/salvage/recover';
import { Scanner } from '../../core/salvage/scanner';
import type { Piece } from '../../core/salvage/types';
import type { ToolCall } from '../../core/session/types';
import { type CallTitle, callTitle } from './callTitle';
import { hasGrownFrom } from './excerpts';

/** What a card can show of a call's arguments, whole or not. */
export interface CallPreview {
  title: CallTitle;
  /** Absent until all of it has arrived. */
  path?: string;
  command?: string;
  piece?: Piece;
  /** The text worth showing: the file's content, the command, or else the arguments as they came. */
  shown: string;
  /** The same, unless that would leave out something that arrived. */
  copyable: string;
}

/** Follows one call as it streams, scanning each character once. */
export class CallReader {
  private scanner = new Scanner();
  private scanned = '';

  read({ name, args }: Pick<ToolCall, 'name' | 'args'>, face: ToolFace | undefined): CallPreview {
    // Decoding, or a snapshot after a crash, may replace the text instead of adding to it.
    if (!hasGrownFrom(this.scanned, args)) {
      this.scanner = new Scanner();
      this.scanned = '';
    }
    this.scanner.push(args.slice(this.scanned.length));
    this.scanned = args;

    const values = partialArgs(this.scanner);
    const patched = face?.text === 'patch' ? pathsIn(asText(values.input) ?? '') : [];
    const named = this.scanner.open?.path[0] === 'path' ? undefined : asText(values.path);
    const path = patched.length === 1 ? patched[0] : named;
    const command = face?.kind === 'command' ? asText(values.command) : undefined;
    const piece = recoverPiece(face?.text, arrivedIn(this.scanner));
    const shown = piece?.text ?? command ?? args;
    const leavesOut = this.scanner.error !== undefined || Boolean(piece?.edit?.whole.length) || patched.length > 0;
    const title = {
      ...callTitle(name, face, values),
      ...(patched.length > 1 && { subject: plural(patched.length, 'file') }),
    };
    return { title, path, command, piece, shown, copyable: leavesOut ? args : shown };
  }
}

function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}
