const JOIN_EVERY = 64;

/**
 * A text that arrives in many small pieces. Appending to a string keeps every piece alive, at several times the size
 * of its text, so the pieces are joined now and then.
 */
export class GrowingText {
  private joined: string;
  private pieces: string[] = [];

  constructor(private text = '') {
    this.joined = text;
  }

  /** Gives all of the text. */
  add(piece: string): string {
    this.text += piece;
    if (this.pieces.push(piece) === JOIN_EVERY) {
      this.joined += this.pieces.join('');
      this.text = this.joined;
      this.pieces = [];
    }
    return this.text;
  }
}
