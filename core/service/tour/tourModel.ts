// The tour's scripted model. Only the model is scripted: the loop, the dialog and the writer are the real ones.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AnsweredCall, Message, Model, ModelEvent } from '../../models/types';
import { CLOSING_TAG, OPENING_TAG } from '../../salvage/anchor';
import { TOUR_FILE } from './tourFile';

const CUT_AT = TOUR_FILE.indexOf('level >= after');
const PACE_MS = 30;
const ONLY_A_SCRIPT =
  'I am only the script of this tour, so I cannot answer that. If a draft is waiting below, try Continue. For real work, set up a model.';

interface Scripted {
  text: string;
  call?: { name: string; args: string };
  cut?: boolean;
}

export function tourModel(roots: string[]): Model {
  return {
    name: 'tour',
    limits: { window: { tokens: 1_000_000, source: 'user' }, output: { tokens: 8_192, source: 'user' } },
    async stream({ messages }, emit, signal) {
      const reply = nextReply(messages, roots[0]);
      for (const event of eventsOf(reply)) {
        await sleep(PACE_MS);
        if (signal.aborted) return { ending: { kind: 'stopped' } };
        emit(event);
      }
      return { ending: reply.cut ? { kind: 'outOfRoom', cause: 'output' } : { kind: 'normal' } };
    },
  };
}

function nextReply(messages: Message[], root: string | undefined): Scripted {
  if (!root) return { text: 'The tour writes one small file, so it needs an open folder.' };
  const last = messages.at(-1);
  if (last?.role === 'assistant') return { text: closingWords(last.calls[0]) };

  const said = last?.text ?? '';
  const path = /^Finish (\S+) with one continue_file call/m.exec(said)?.[1];
  if (path) return restOf(path, messages);
  const hasBegun = messages.some(
    (message) => message.role === 'assistant' && message.calls.some(({ result }) => result.includes(OPENING_TAG)),
  );
  if (hasBegun) return { text: ONLY_A_SCRIPT };
  const args = JSON.stringify({ path: freeName(root), content: TOUR_FILE.slice(0, CUT_AT) }).slice(0, -'"}'.length);
  const text = 'I am a scripted model. I will write a tide calculator, and run into my output limit on the way.';
  return { text, call: { name: 'write_file', args }, cut: true };
}

/** It goes on from the anchor, as a real model must, since the reply may have been cut anywhere. */
function restOf(path: string, messages: Message[]): Scripted {
  const told = messages
    .flatMap((message) => (message.role === 'user' ? message.text : message.calls.map(({ result }) => result)))
    .join('\n');
  const anchor = told.slice(told.lastIndexOf(OPENING_TAG) + OPENING_TAG.length, told.lastIndexOf(CLOSING_TAG));
  const at = TOUR_FILE.indexOf(anchor);
  if (at < 0) return { text: 'The draft no longer ends in my script, so I cannot finish it. A real model could.' };
  const args = JSON.stringify({ path, content: TOUR_FILE.slice(at) });
  return { text: 'Picking up where the draft ends. Only the rest is sent.', call: { name: 'continue_file', args } };
}

function closingWords(call: AnsweredCall | undefined): string {
  if (!/^(?:Created|Updated) /.test(call?.result ?? ''))
    return 'The file was not written, and the draft is still there.';
  return 'The file is whole, and its first part was generated only once. That is the tour. Set up a model to start real work.';
}

function freeName(root: string): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? 'tides.py' : `tides-${number}.py`;
    if (!existsSync(join(root, name))) return name;
  }
}

function eventsOf({ text, call }: Scripted): ModelEvent[] {
  const pieces = (whole: string): string[] => whole.match(/.{1,14}/gs) ?? [];
  return [
    ...pieces(text).map((piece): ModelEvent => ({ type: 'text', text: piece })),
    ...(call ? pieces(call.args).map((args): ModelEvent => ({ type: 'call', index: 0, name: call.name, args })) : []),
  ];
}
