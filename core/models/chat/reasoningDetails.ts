import { type Fields, fieldsOf, listOf, textOf } from '../json';

/** The field that grows, in each type of block that comes in fragments. */
const GROWING_FIELD = new Map<unknown, string>([
  ['reasoning.text', 'text'],
  ['reasoning.summary', 'summary'],
]);

/** OpenRouter's reasoning blocks. A signature covers a whole block, so its fragments must go back joined. */
export class ReasoningDetails {
  private readonly blocks: Fields[] = [];

  /** Returns the readable text in `fragments`. */
  add(fragments: unknown): string {
    return listOf(fragments)
      .map((fragment) => this.addFragment(fieldsOf(fragment)))
      .join('');
  }

  /** Claude refuses a block of its own that has no signature. */
  replayable(): Fields[] {
    return this.blocks.filter(
      ({ type, format, signature }) =>
        signature || type !== 'reasoning.text' || !textOf(format).startsWith('anthropic'),
    );
  }

  private addFragment(fragment: Fields): string {
    const field = GROWING_FIELD.get(fragment.type);
    const text = textOf(fragment[field ?? 'text']);
    const last = this.blocks.at(-1);
    if (field && last && last.type === fragment.type && last.index === fragment.index && !last.signature) {
      const given = Object.entries(fragment).filter(([, value]) => value != null && value !== '');
      Object.assign(last, Object.fromEntries(given), { [field]: textOf(last[field]) + text });
    } else if (fragment.type) this.blocks.push({ ...fragment });
    return text;
  }
}
