// The part of a long text that is sent when all of it would not fit the window.
import { clip, countLines } from '../base/text';
import type { FileSeen } from './types';

/** A result, an attachment or a message. */
export interface Carrier {
  text: string;
  fileSeen?: FileSeen;
}

/** A file keeps its first lines, so that the model can read on. Any other text keeps its start and its end. */
export function paged(carrier: Carrier, maxChars = Number.POSITIVE_INFINITY): Carrier {
  const { text, fileSeen } = carrier;
  if (text.length <= maxChars) return carrier;
  if (fileSeen?.shown?.line === undefined)
    return { text: clip(text, maxChars), fileSeen: fileSeen && { ...fileSeen, dropped: true } };

  const { from, to, line } = fileSeen.shown;
  const lines = text.slice(0, text.lastIndexOf('\n', maxChars - 1) + 1).slice(0, to - from);
  const advice = lines
    ? `Read on with read_file, offset ${line + countLines(lines)}.`
    : `Line ${line} is long: read it alone.`;
  return {
    text: `${lines || text.slice(0, maxChars)}\n[No more of this file fits the window now. ${advice}]`,
    fileSeen: { ...fileSeen, shown: { ...fileSeen.shown, to: from + lines.length } },
  };
}
