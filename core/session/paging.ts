// The part of a long text that is sent when all of it would not fit the window.
import { clip } from '../base/headAndTail';
import { countLines } from '../base/text';
import type { Sighting } from './types';

/** A result, an attachment or a message. */
export interface Carrier {
  text: string;
  saw?: Sighting;
}

/** A file keeps its first lines, so that the model can read on. Any other text keeps its start and its end. */
export function paged(carrier: Carrier, room = Number.POSITIVE_INFINITY): Carrier {
  const { text, saw } = carrier;
  if (text.length <= room) return carrier;
  if (saw?.shown?.line === undefined) return { text: clip(text, room), saw: saw && { ...saw, dropped: true } };

  const { from, to, line } = saw.shown;
  const lines = text.slice(0, text.lastIndexOf('\n', room - 1) + 1).slice(0, to - from);
  const advice = lines
    ? `Read on with read_file, offset ${line + countLines(lines)}.`
    : `Line ${line} is long: read it alone.`;
  return {
    text: `${lines || text.slice(0, room)}\n[No more of this file fits the window now. ${advice}]`,
    saw: { ...saw, shown: { ...saw.shown, to: from + lines.length } },
  };
}
