// Things for the scripted model to say.
import assert from 'node:assert/strict';
import type { Refusal, Reply, Script, Turn } from './scriptedModel';

export const DONE: Reply = { text: 'All done.' };

export const call = (name: string, args: unknown): Reply => ({ calls: [{ name, args: JSON.stringify(args) }] });

export const together = (...replies: Reply[]): Reply => ({ calls: replies.flatMap(({ calls = [] }) => calls) });

/** Gives each reply in turn (a function gets the turn), then hands over to `rest`. */
export function inOrder(replies: (Reply | Refusal | Script)[], rest: Script = () => DONE): Script {
  return (turn) => {
    const reply = replies[turn.index] ?? rest;
    return typeof reply === 'function' ? reply(turn) : reply;
  };
}

/** A Python file of about `size` characters, full of what JSON has to escape. */
export function sampleFile(size: number): string {
  let text = '"""Ballistics: café, "quotes", a back\\slash, 弾道 and 😀."""\n';
  for (let n = 0; text.length < size; n++) {
    text += `\n\ndef drag_${n}(speed_${n}):\n\t"""Stage ${n} 🚀."""\n\treturn f"{speed_${n} * ${n * 7919}}\\n"  # row ${n}\n`;
  }
  return text;
}

/** Argument text with non-ASCII escaped, as many servers send it. */
export const escaped = (args: unknown): string =>
  JSON.stringify(args).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** How many characters of argument text fit in this piece. */
type Room = (piece: number, args: string, turn: Turn) => number;

interface WriterOptions {
  room: Room;
  /** How a cut reply ends, or a function of the turn and the argument text that arrived. */
  cut?: Reply | ((turn: Turn, args: string) => Reply);
  /** Overrides the next call, to play a model that disobeys. */
  resume?: (place: { anchorAt: number; received: number }) => { name?: string; content?: string } | undefined;
}

/** A model that writes `text` to `path` and resumes where the last `<resume_from>` tells it to. */
export function writer(
  path: string,
  text: string,
  { room, cut = { finish: 'length' }, resume }: WriterOptions,
): Script {
  let piece = 0;
  let received = 0;
  let finished = false;
  return (turn) => {
    if (finished) return DONE;
    let next = { name: 'write_file', content: text };
    if (turn.anchor !== undefined) {
      const anchorAt = text.lastIndexOf(turn.anchor, received - turn.anchor.length);
      const quoted = JSON.stringify(turn.anchor.slice(0, 80));
      assert.ok(turn.anchor && anchorAt >= 0, `<resume_from> is not text of the draft: ${quoted}`);
      next = { name: 'continue_file', content: text.slice(anchorAt), ...resume?.({ anchorAt, received }) };
    }
    const whole = escaped({ path, content: next.content });
    const fits = room(piece++, whole, turn);
    finished = fits > whole.length;
    const args = whole.slice(0, fits);
    const reply = { reasoning: 'Planning. '.repeat(3 + piece * 5), calls: [{ name: next.name, args }] };
    if (finished) return reply;
    received = text.length - next.content.length + contentOf(args).length;
    return { ...reply, ...(typeof cut === 'function' ? cut(turn, args) : cut) };
  };
}

/** A `room` that cuts only the first piece, after `at` characters (or at `at(args)`). */
export function once(at: number | ((args: string) => number)): Room {
  return (piece, args) => {
    if (piece > 0) return Number.POSITIVE_INFINITY;
    return typeof at === 'function' ? at(args) : at;
  };
}

const LONGEST_ESCAPE = '\\u0000'.length;

/** The decoded `content` of cut argument text, found by trial so that it owes nothing to the scanner under test. */
export function contentOf(args: string): string {
  for (let back = 0; back <= LONGEST_ESCAPE; back++) {
    for (const closing of ['', '}', '"}']) {
      try {
        return JSON.parse(args.slice(0, args.length - back) + closing).content ?? '';
      } catch {
        // Not JSON with this closing; try the next.
      }
    }
  }
  return '';
}

/** A text as `read_file` shows it. */
export const numbered = (text: string): string =>
  text
    .split(/(?<=\n)/)
    .map((line, index) => `${index + 1}\t${line}`)
    .join('');
