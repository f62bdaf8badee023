import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseArgs } from '../../../session/parseArgs';
import { pieceOf } from '../../../tools/toolbox';
import { ask, event, sends } from '../../wire.test-support.mjs';
import { PartialArgs } from './chunks';

const config = { provider: 'gemini' };
const NAMED = { name: 'write_file', willContinue: true };
const VALUE_FIELDS = { number: 'numberValue', boolean: 'boolValue' };

/** Each string comes a code unit at a time. */
function piecesOf(value, jsonPath = '$') {
  if (value === null) return [{ jsonPath, nullValue: 'NULL_VALUE' }];
  if (Array.isArray(value)) return value.flatMap((item, index) => piecesOf(item, `${jsonPath}[${index}]`));
  if (typeof value === 'object') {
    const step = (key) => (/^\w+$/.test(key) ? `.${key}` : `['${key.replaceAll("'", "\\'")}']`);
    return Object.entries(value).flatMap(([key, inner]) => piecesOf(inner, jsonPath + step(key)));
  }
  if (typeof value !== 'string') return [{ jsonPath, [VALUE_FIELDS[typeof value]]: value }];
  const units = value.split('').map((stringValue) => ({ jsonPath, stringValue, willContinue: true }));
  return [...units, { jsonPath, stringValue: '' }];
}

const going = (pieces) => pieces.map((piece) => ({ partialArgs: [piece], willContinue: true }));
const part = (functionCall, more?) => event({ candidates: [{ content: { parts: [{ functionCall, ...more }] } }] });
const finish = (finishReason) => event({ candidates: [{ finishReason }] });
const reply = (calls, reason = 'STOP') => ask(sends(...calls.map((call) => part(call)), finish(reason)), { config });

test('any arguments come out as they went in, and do not parse before their end', () => {
  const key = fc.constantFrom('a', 'b_1', '0', 'x.y', "it's", '[');
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(key, tie('value'), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
    list: fc.array(tie('value'), { minLength: 1, maxLength: 3 }),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('', 'é"\\\n😀', 0, -1.5, true, false, null),
      tie('object'),
      tie('list'),
    ),
  }));
  const holds = (args) => {
    const json = new PartialArgs();
    const open = `{${piecesOf(args)
      .map((piece) => json.add(piece))
      .join('')}`;
    expect([parseArgs(open).ok, JSON.parse(open + json.end())]).toEqual([false, args]);
  };
  fc.assert(fc.property(object, holds), { seed: 21, numRuns: 300 });
});

test.each([
  ['an empty last part', [NAMED, ...going(piecesOf({ path: 'a', more: true })), {}]],
  ['everything in one part', [{ name: 'write_file', partialArgs: piecesOf({ path: 'a', more: true }) }, {}]],
  [
    'the name in each part',
    [
      { ...NAMED, partialArgs: piecesOf({ path: 'a' }) },
      { name: 'write_file', partialArgs: piecesOf({ more: true }) },
    ],
  ],
  ['some arguments whole', [{ ...NAMED, args: { path: 'a' } }, { partialArgs: piecesOf({ more: true }) }]],
  [
    'a piece with no value',
    [NAMED, ...going([...piecesOf({ path: 'a' }), { jsonPath: '$.path' }]), { args: { more: true } }],
  ],
])('two calls with %s are two calls', async (_, parts) => {
  const call = { name: 'write_file', args: '{"path":"a","more":true}' };
  expect(await reply([...parts, ...parts])).toMatchObject({ ending: { kind: 'normal' }, calls: [call, call] });
});

test.each(['MAX_TOKENS', 'STOP', 'MALFORMED_FUNCTION_CALL'])(
  'a call that is open at %s is cut, and kept',
  async (reason) => {
    const got = await reply([NAMED, ...going(piecesOf({ path: 'a', content: 'one two' }).slice(0, -4))], reason);
    expect(got).toMatchObject({
      ending: { kind: expect.stringMatching(/outOfRoom|interrupted/) },
      withheld: undefined,
    });
    expect(got.calls.map((call) => pieceOf(call))).toMatchObject([{ path: 'a', text: 'one ', closed: false }]);
  },
);

test.each([
  [['$.a', '$.b', '$.a']],
  [['$.a[1]']],
  [['$.a[0]', '$.a.b']],
  [['$.a', '$.a.b']],
  [['$']],
  [['$..a']],
  [['a']],
])('pieces at %j make no call that could run', async (paths) => {
  const got = await reply([NAMED, ...going(paths.map((jsonPath) => ({ jsonPath, stringValue: 'x' }))), {}]);
  expect(got.ending).toMatchObject({ kind: 'interrupted', detail: expect.stringContaining('do not fit') });
  expect(parseArgs(got.calls[0].args).ok).toBe(false);
});

test('a call in pieces has one id and one signature to go back with', async () => {
  const parts = [
    part({ ...NAMED, id: 'c' }),
    part(going(piecesOf({ more: true }))[0], { thoughtSignature: 's' }),
    part({}),
  ];
  const { signed } = await ask(sends(...parts, finish('STOP')), { config });
  expect(signed.gemini.calls).toEqual([{ id: 'c', signature: 's' }]);
});
