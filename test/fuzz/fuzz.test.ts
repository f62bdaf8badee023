// No input may crash a parser. How their time grows is measured in test/bench/parsers.bench.ts.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { journalFile } from '../../core/journal/places';
import { replayJournal } from '../../core/journal/replay';
import { startAgent } from '../support/inProcess';
import { call, inOrder } from '../support/replies';
import { test } from '../support/sandbox';
import { PARSERS } from './parsers';

const SEEDED = { seed: Number(process.env.SEED ?? 17), numRuns: Number(process.env.RUNS ?? 1_000) };

test.for(PARSERS)('nothing crashes %s', ([, pieces, parse]) => {
  const stretch = fc.tuple(fc.constantFrom(...pieces), fc.constantFrom(1, 1, 1, 1, 1, 2, 100));
  const text = fc
    .array(stretch, { maxLength: 30 })
    .map((all) => all.map(([piece, times]) => piece.repeat(times)).join(''));
  fc.assert(
    fc.property(text, (input) => void parse(input)),
    SEEDED,
  );
});

test('a journal with any damage opens up to that line, or is refused as a newer one', async ({ box }) => {
  const cut = { calls: [{ name: 'write_file', args: '{"path":"b","content":"half' }], finish: 'length' };
  await box.serve(inOrder([call('write_file', { path: 'a', content: 'x' }), cut]));
  const user = startAgent(box);
  await user.send();
  const tokens = readFileSync(journalFile(user.conversation.host, user.session().id), 'utf8').match(
    /"[^"\n]*"|\w+|./gs,
  );
  const stranger = fc.constantFrom('', 'null', '-1', '1e99', '[]', '{}', '"__proto__"', '\n', '\0', ...tokens);
  const damage = fc.array(fc.tuple(fc.nat(tokens.length - 1), stranger), { minLength: 1, maxLength: 3 });

  const opens = (changes) => {
    const damaged = changes.reduce((all, [at, token]) => all.with(at, token), tokens).join('');
    box.write('damaged.jsonl', damaged);
    try {
      const { length, session } = replayJournal(box.path('damaged.jsonl'), 'damaged');
      expect([length <= Buffer.byteLength(damaged), Array.isArray(session.history)]).toEqual([true, true]);
    } catch (error) {
      expect(error.message).toMatch(/newer version|is damaged/);
    }
  };
  fc.assert(fc.property(damage, opens), SEEDED);
});
