import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseArgs } from './parseArgs';
import { hasEnded } from './selectors';
import { actions, emptySession, sessionSlice } from './slice';

const reduce = (list) => list.reduce(sessionSlice.reducer, emptySession('s'));
const streamed = (args: string) => [
  actions.replyStarted({ id: 'r', model: 'm' }),
  actions.replyGrew({ calls: [{ id: 'a', name: 'write_file', args }] }),
];
const ENDINGS = {
  normal: { kind: 'normal' },
  outOfRoom: { kind: 'outOfRoom', cause: 'output' },
  interrupted: { kind: 'interrupted', cause: 'drop' },
  refused: { kind: 'refused', reason: 'filter' },
  stopped: { kind: 'stopped' },
} as const;

test.each([
  ['{"a":1}', 'normal', 'generated'],
  ['{"a":1', 'normal', 'generating'],
  ['', 'normal', 'generating'],
  ['[]', 'normal', 'generating'],
  ['{"a":1}', 'outOfRoom', 'generating'],
  ['{"a":1}', 'interrupted', 'generating'],
  ['{"a":1}', 'refused', 'generating'],
  ['{"a":1}', 'none yet', 'generating'],
])('the gate: %j with the ending %s is %s', (args, ending, status) => {
  const ended = ENDINGS[ending] ? [actions.replyEnded({ ending: ENDINGS[ending] })] : [];
  expect(reduce([...streamed(args), ...ended, actions.setToolGenerated({ id: 'a' })]).reply.calls[0].status).toBe(
    status,
  );
});

test('Stop cancels an open call, closes reasoning, and takes no late delta', () => {
  const thinking = [...streamed('{"a'), actions.replyGrew({ reasoning: 'Hm' })];
  expect(reduce(thinking).reply.reasoningOpen).toBe(true);
  const { reply } = reduce([...thinking, actions.abortStream(), actions.replyGrew({ text: 'late' })]);
  expect(reply).toMatchObject({ text: '', reasoningOpen: false, calls: [{ status: 'canceled', args: '{"a' }] });
});

test('in any order of actions, only a whole call runs, and a call that has ended never changes', () => {
  const id = fc.constantFrom('a', 'b');
  const result = { text: 'r', summary: 'r' };
  const action = fc.oneof(
    fc
      .tuple(id, fc.constantFrom('{}', '{"a":', '1}', ''))
      .map(([id, args]) => actions.replyGrew({ calls: [{ id, name: 't', args }] })),
    fc.constantFrom(...Object.values(ENDINGS)).map((ending) => actions.replyEnded({ ending })),
    id.map((id) => actions.setToolGenerated({ id })),
    id.map((id) => actions.toolStarted({ id })),
    fc
      .tuple(id, fc.constantFrom('done', 'errored', 'incomplete'))
      .map(([id, status]) => actions.toolEnded({ id, status, result })),
    fc.constantFrom(actions.abortStream(), actions.replySettled(), actions.replyStarted({ id: 'r', model: 'm' })),
  );
  let ran = 0;
  fc.assert(
    fc.property(fc.constantFrom('{}', '{"a":'), fc.array(action, { maxLength: 30, size: 'max' }), (start, list) => {
      let session = reduce(streamed(start));
      for (const next of list) {
        const before = session.reply;
        session = sessionSlice.reducer(session, next);
        const reply = session.reply ?? session.history.at(-1);
        for (const [index, call] of reply.calls.entries()) {
          if (before?.calls[index] && hasEnded(before.calls[index])) expect(call).toBe(before.calls[index]);
          expect(call.result !== undefined).toBe(hasEnded(call));
          if (!session.reply) expect(hasEnded(call)).toBe(true);
          if (call.status !== 'calling' && call.status !== 'done') continue;
          ran++;
          const beforeTheCut =
            ['outOfRoom', 'interrupted'].includes(reply.ending.kind) && index < reply.calls.length - 1;
          expect(reply.ending.kind === 'normal' || beforeTheCut).toBe(true);
          JSON.parse(call.args);
        }
      }
    }),
    { seed: 3, numRuns: 2_000 },
  );
  expect(ran).toBeGreaterThan(0);
});

test.each([
  ['{"a":"x" "y"}', /unexpected "\\"" at position 9/],
  ['{"a":"x', /unfinished at position 7/],
  ['"text"', /not a JSON object/],
  [`{"a":${'['.repeat(64)}${']'.repeat(64)}}`, /deeper than 64/],
  [`{"a":"${'x'.repeat(32 * 1024 * 1024)}"}`, /32 MB/],
])('parseArgs names what is wrong, case %#', (raw, error) => {
  expect(parseArgs(raw)).toMatchObject({ ok: false, error: expect.stringMatching(error) });
});
