const FENCE_LENGTH = 3;
/** Markdown takes a line that is indented further for code. */
const MAX_INDENT = 3;

/** Follows Markdown prose a character at a time, to tell where a call may begin: not in code and not in a quotation. */
export class ProsePlace {
  /** There has been nothing but white space. */
  isBlank = true;

  private indent = 0;
  /** The line's first visible character. */
  private first = '';
  /** The backticks or tildes that are being counted. */
  private run: { mark: string; length: number; beginsLine: boolean } | undefined;
  /** The run that opened the code which the text is now in. */
  private code: { mark: string; length: number; onThisLine: boolean } | undefined;

  /** The next character is the first visible one of its line. */
  get beginsLine(): boolean {
    return this.first === '';
  }

  /** Whether a call may begin with `character`, which comes next. */
  mayOpenWith(character: string): boolean {
    if (this.isBlank) return true;
    if (character !== '<' && character !== '[' && character !== '{') return false;
    this.endRun();
    if (this.code || this.first === '>') return false;
    return this.beginsLine ? this.indent <= MAX_INDENT : character !== '{';
  }

  read(character: string): void {
    if (this.run?.mark === character) this.run.length++;
    else {
      this.endRun();
      if (character === '`' || character === '~') this.run = { mark: character, length: 1, beginsLine: !this.first };
    }
    if (character === '\n') this.endLine();
    else if (this.first) return;
    else if (character.trim()) {
      this.first = character;
      this.isBlank = false;
    } else this.indent += character === '\t' ? MAX_INDENT + 1 : 1;
  }

  private endRun(): void {
    const { run, code } = this;
    if (!run) return;
    this.run = undefined;
    const { mark, length, beginsLine } = run;
    if (!code && (mark === '`' || length >= FENCE_LENGTH)) this.code = { mark, length, onThisLine: true };
    else if (code?.mark === mark && length >= code.length && (beginsLine || code.onThisLine)) this.code = undefined;
  }

  private endLine(): void {
    this.indent = 0;
    this.first = '';
    this.code = this.code && this.code.length >= FENCE_LENGTH ? { ...this.code, onThisLine: false } : undefined;
  }
}
