import { arrivedIn, partialArgs, recoverPiece } from '../../core/salvage/recover';
import { Scanner } from '../../core/salvage/scanner';
import type { Piece } from '../../core/salvage/types';
import type { ToolCall } from '../../core/session/types';
import { hasGrownFrom } from './excerpts';

/** What a card can show of a call's arguments, whole or not. */
export interface CallPreview {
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

  read({ args, description }: Pick<ToolCall, 'args' | 'description'>): CallPreview {
    // Decoding, or a snapshot after a crash, may replace the text instead of adding to it.
    if (!hasGrownFrom(this.scanned, args)) {
      this.scanner = new Scanner();
      this.scanned = '';
    }
    this.scanner.push(args.slice(this.scanned.length));
    this.scanned = args;

    const { text: kind, kind: toolKind } = description ?? {};
    const piece = recoverPiece(kind, arrivedIn(this.scanner));
    const { command } = toolKind === 'command' ? partialArgs(this.scanner) : {};
    const shown = piece?.text ?? (typeof command === 'string' && command !== '' ? command : args);
    const leavesOut = this.scanner.error !== undefined || Boolean(piece?.edit?.whole.length) || kind === 'patch';
    return { piece, shown, copyable: leavesOut ? args : shown };
  }
}
