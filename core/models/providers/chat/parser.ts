// A long call comes as many thousands of chunks that differ only in a few characters of arguments.
import { type Fields, fieldsOf, listOf, parseJson } from '../../json';

const NAME = '"arguments"';

/** A chunk, and its text on both sides of the arguments. */
interface Frame {
  before: string;
  after: string;
  chunk: unknown;
  call: Fields;
}

/** Gives what `parseJson` gives, but parses only the part that differs. A chunk holds until the next is parsed. */
export function chunkParser(): (text: string) => unknown {
  let frame: Frame | undefined;
  return (text) => {
    const args = frame && argumentsIn(text, frame);
    if (frame && typeof args === 'string') {
      frame.call.arguments = args;
      return frame.chunk;
    }
    const chunk = parseJson(text);
    frame = frameOf(text, chunk);
    return chunk;
  };
}

function argumentsIn(text: string, { before, after }: Frame): unknown {
  const end = text.length - after.length;
  const fits = text.slice(0, before.length) === before && text.slice(end) === after;
  return fits ? parseJson(text.slice(before.length, end)) : undefined;
}

function frameOf(text: string, chunk: unknown): Frame | undefined {
  const { tool_calls: calls } = fieldsOf(fieldsOf(listOf(fieldsOf(chunk).choices)[0]).delta);
  const call = fieldsOf(fieldsOf(listOf(calls)[0]).function);
  if (typeof call.arguments !== 'string') return undefined;
  const [start, literal] = [text.indexOf(NAME), JSON.stringify(call.arguments)];
  // Only if the key stands once is it certain to be this call's.
  if (!text.startsWith(`${NAME}:${literal}`, start) || text.includes(NAME, start + 1)) return undefined;
  const at = start + NAME.length + 1;
  return { before: text.slice(0, at), after: text.slice(at + literal.length), chunk, call };
}
