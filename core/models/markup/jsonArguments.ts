/** Finds where a JSON object ends as it streams. It judges nothing, so a slip inside is left for respelling. */
export class JsonArguments {
  ended = false;
  /** What came after the object. */
  rest = '';

  private depth = 0;
  private inString = false;
  private escaped = false;

  /** The part of `markup` that belongs to the object. */
  toJson(markup: string): string {
    let at = 0;
    while (at < markup.length && !this.ended) this.read(markup.charAt(at++));
    this.rest = markup.slice(at);
    return markup.slice(0, at);
  }

  private read(character: string): void {
    if (this.escaped) this.escaped = false;
    else if (character === '"') this.inString = !this.inString;
    else if (this.inString) this.escaped = character === '\\';
    else if (character === '{') this.depth++;
    else if (character === '}') this.ended = --this.depth === 0;
  }
}
