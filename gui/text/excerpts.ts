import { withoutHalfPair } from '../../core/base/text';

/** Bounds what is drawn when a file is one enormous line. */
const LONGEST_LINE = 240;

/** The end of `text`, found without reading the rest. */
export function lastLines(text: string, count: number): string {
  const tail = text.slice(-count * LONGEST_LINE).replace(/^[\udc00-\udfff]|\r?\n$/g, '');
  return tail.split('\n').slice(-count).join('\n');
}

/** The whole lines among the first `characters`, or all of those if there is no line break. */
export function firstLines(text: string, characters: number): string {
  const head = withoutHalfPair(text.slice(0, characters));
  return head.slice(0, head.lastIndexOf('\n') + 1) || head;
}

/** Spells out control and direction characters, which could make a command look like another. */
export function revealHidden(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}

/** Whether `text` is `earlier` with more added. Comparing a slice is far quicker than `startsWith` on megabytes. */
export function hasGrownFrom(earlier: string, text: string): boolean {
  return text.slice(0, earlier.length) === earlier;
}
