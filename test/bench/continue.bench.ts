// What the model must write to finish a cut file, against writing it again.
import { expect } from 'vitest';
import { startAgent } from '../support/inProcess';
import { once, sampleFile, writer } from '../support/replies';
import { test } from '../support/sandbox';
import { ratio, report } from './support/figures';

const FILE = sampleFile(30_000);
const CHARACTERS_PER_TOKEN = 4;

/** The estimated tokens of each call that the model makes in writing FILE to `path`. */
async function tokensPerCall(box, path, room) {
  await box.serve(writer(path, FILE, { room }));
  const { send, calls } = startAgent(box, { settings: { onCutOff: 'continue' } });
  await send();
  box.expectFile(path, FILE);
  return calls().map(({ args }) => args.length / CHARACTERS_PER_TOKEN);
}

test.for([50, 90])('continue: a file cut at %i percent', async (percent, { box, task }) => {
  const [again] = await tokensPerCall(box, 'once.py', () => Number.POSITIVE_INFINITY);
  const cut = once((args) => Math.round((args.length * percent) / 100));
  const calls = await tokensPerCall(box, 'rest.py', cut);
  expect(calls).toHaveLength(2);
  report(
    task,
    ratio(`Continue after a cut at ${percent}%, against regenerating`, undefined, calls[1], again, 'tokens'),
  );
});
