import { plural } from '../session/wording';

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
    const omitted = this.length - this.head.length - this.tail.length;
    return omitted > 0
      ? `${this.head}\n[${plural(omitted, 'character')} left out]\n${this.tail}`
      : this.head + this.tail;
  }
}
