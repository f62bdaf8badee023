const OPENINGS = ['<think>', '<thinking>', '<thought>'];
/** Blanks that go on for longer lead to no tag. They become text, which is bounded. */
const MAX_HELD = 1_000;

/** Splits reasoning in leading tags such as <think> from the text after it. A tag anywhere else is just text. */
export class ThinkTags {
  private place: 'start' | 'reasoning' | 'gap' | 'text' = 'start';
  /** What may yet turn out to be a tag. */
  private held = '';
  private closing = '';

  constructor(private readonly add: (type: 'text' | 'reasoning', text: string) => void) {}

  push(piece: string): void {
    const text = this.held + piece;
    this.held = '';
    if (this.place === 'start') this.readStart(text);
    else if (this.place === 'reasoning') this.readReasoning(text);
    else if (this.place === 'text') this.add('text', text);
    else if (text.trim()) this.enter('text', text.trimStart());
  }

  /** Gives up what was held back, since no more of it is coming. */
  flush(): void {
    const { held } = this;
    this.held = '';
    if (held.trim()) this.add(this.place === 'reasoning' ? 'reasoning' : 'text', held);
  }

  private readStart(text: string): void {
    const start = text.trimStart();
    const opening = OPENINGS.find((tag) => start.startsWith(tag));
    this.closing = opening?.replace('<', '</') ?? '';
    if (opening) this.enter('reasoning', start.slice(opening.length));
    else if (OPENINGS.some((tag) => tag.startsWith(start)) && text.length < MAX_HELD) this.held = text;
    else this.enter('text', text);
  }

  private readReasoning(text: string): void {
    const close = text.indexOf(this.closing);
    if (close >= 0) {
      this.add('reasoning', text.slice(0, close));
      this.enter('gap', text.slice(close + this.closing.length));
      return;
    }
    const tail = text.slice(Math.max(0, text.lastIndexOf('<')));
    if (this.closing.startsWith(tail)) this.held = tail;
    this.add('reasoning', text.slice(0, text.length - this.held.length));
  }

  private enter(place: ThinkTags['place'], rest: string): void {
    this.place = place;
    this.push(rest);
  }
}
