// A request goes on from the one before it, and must still be what the history alone would give.
import { expect, test } from 'vitest';
import { Random } from '../../../test/simulation/random';
import { buildMessages } from './messages';

function entryFrom(random, id) {
  const long = `${id} `.repeat(random.pick([1, 900]));
  const result = { text: long, summary: '', tasks: random.chance(30) ? [] : undefined };
  const calls = [{ id, name: 'tool', args: JSON.stringify({ long }), status: 'done', result }].slice(random.below(2));
  return random.pick([
    { kind: 'user', id, text: long },
    { kind: 'note', id, forModel: long },
    { kind: 'reply', id, model: 'a', text: long, reasoning: '', calls, signed: { id } },
  ]);
}

const CHANGES = [
  (random, { history }, id) => ({ history: [...history, entryFrom(random, id)] }),
  (random, { history }, id) => ({ history: [...history, entryFrom(random, id), entryFrom(random, `${id}b`)] }),
  (random, { history }) => ({ history: history.slice(0, history.length - random.below(2)) }),
  (random, { history }, id) => ({
    history: history.map((entry) => (random.chance(10) ? entryFrom(random, id) : entry)),
  }),
  (random) => ({ model: random.pick(['a', 'a', 'b']) }),
  (random, { history: { length } }) => {
    const [outputs, args, flat, upTo] = [1, 3, 0.5, 0.5].map((share) => random.below(length * share + 1));
    return { trim: { outputs, args, flat, signed: 0, summary: upTo ? { upTo, text: 'So far.' } : undefined } };
  },
];

test('whatever happens between two requests, the second is the same as one built afresh', () => {
  for (let seed = 0; seed < 40; seed++) {
    const random = new Random(seed);
    let state = { history: [], trim: { outputs: 0, args: 99, signed: 0 }, model: 'a' };
    for (let step = 0; step < 30; step++) {
      state = { ...state, ...random.pick(CHANGES)(random, state, `e${step}`) };
      const afresh = buildMessages(structuredClone(state), state.model);
      expect(buildMessages(state, state.model), `seed ${seed}, step ${step}`).toEqual(afresh);
    }
  }
});
