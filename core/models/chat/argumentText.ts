import { Scanner, scan } from '../../salvage/scanner';
import type { IncomingCall, IncomingReply } from '../incomingReply';

/** One call's argument text, from a server that sends either new pieces or snapshots of everything so far. */
export class ArgumentText {
  private scanner = new Scanner();
  private scanned = 0;
  private endsInBrace = false;
  /** The text as it would be if the latest piece, taken for a snapshot, only happened to repeat the beginning. */
  private literal: string | undefined;

  constructor(
    private readonly reply: IncomingReply,
    readonly call: IncomingCall,
  ) {}

  add(piece: string): void {
    const { reply, call, literal } = this;
    this.literal = undefined;
    if (call.args && piece.length >= call.args.length && piece.startsWith(call.args)) this.addSnapshot(piece);
    else if (literal !== undefined && scan(literal + piece).error === undefined) this.replace(literal + piece);
    else if (this.endsInBrace && piece.startsWith('{') && this.isWhole() && this.isRestatedBy(piece)) {
      if (piece !== call.args) this.replace(piece);
    } else reply.addArgs(call, piece);
    this.endsInBrace = piece.endsWith('}');
  }

  /** Scans only when asked, and only what is new, so an ordinary stream pays nothing. */
  isWhole(): boolean {
    this.scanner.push(this.call.args.slice(this.scanned));
    this.scanned = this.call.args.length;
    return this.scanner.complete;
  }

  /**
   * Whether `piece` is a later snapshot from a server that closes the JSON of each one. Taking those for separate
   * calls would run half a call.
   */
  isRestatedBy(piece: string): boolean {
    const { args } = this.call;
    let end = args.length;
    while (end > 0 && '"}] \n'.includes(args.charAt(end - 1))) end--;
    return piece.startsWith(args.slice(0, end));
  }

  private addSnapshot(piece: string): void {
    const { reply, call } = this;
    const literal = call.args + piece;
    // `{"a":` and then `{"a":1}}` are plain pieces: as a snapshot, the second would be malformed.
    const couldBeLiteral = /[:[,]\s*$/.test(call.args.slice(-8)) && scan(literal).error === undefined;
    if (couldBeLiteral && scan(piece).error !== undefined) {
      reply.addArgs(call, piece);
      return;
    }
    if (couldBeLiteral) this.literal = literal;
    reply.addArgs(call, piece.slice(call.args.length));
  }

  private replace(args: string): void {
    this.scanner = new Scanner();
    this.scanned = 0;
    this.reply.replaceArgs(this.call, args);
  }
}
