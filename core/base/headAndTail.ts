import { plural, withoutHalfPair } from './text';

/** Collects any amount of output in bounded memory, keeping its start and its end. */
export class HeadAndTail {
  private head = '';
  private tail = '';
  private length = 0;

  constructor(private readonly room: number) {}

  add(text: string): this {
    const half = Math.floor(this.room / 2);
    const forHead = half - this.head.length;
    this.head += text.slice(0, forHead);
    this.tail = (this.tail + text.slice(forHead)).slice(-half);
    this.length += text.length;
    return this;
  }

  toString(): string {
    if (this.length === this.head.length + this.tail.length) return this.head + this.tail;
    // Strict servers refuse half a surrogate pair.
    const [head, tail] = [withoutHalfPair(this.head), this.tail.replace(/^[\udc00-\udfff]/, '')];
    return `${head}\n[${plural(this.length - head.length - tail.length, 'character')} left out]\n${tail}`;
  }
}

/** At most `room` characters of a text, from its start and its end. */
export function clip(text: string, room: number): string {
  return text.length <= room ? text : new HeadAndTail(Math.max(2, room)).add(text).toString();
}
