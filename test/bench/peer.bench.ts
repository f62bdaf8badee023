// Holdfast against pi, another agent with a command. It runs only if PI names that agent's cli.js.
import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, test } from 'vitest';
import { sampleFile } from '../support/replies';
import { Sandbox } from '../support/sandbox';
import { encode, holdfastRun, measureIn, serving, url } from './support/command';
import { inTurn, ratio, report } from './support/figures';
import { writeDeltas } from './support/streams';

const { PI } = process.env;
const CONTENT = sampleFile(100_000);

function setUpPi({ root }) {
  const local = {
    baseUrl: url,
    api: 'openai-completions',
    apiKey: 'dummy',
    models: [{ id: 'scripted', contextWindow: 9e7 }],
  };
  mkdirSync(join(root, '.pi/agent'), { recursive: true });
  writeFileSync(join(root, '.pi/agent/models.json'), JSON.stringify({ providers: { local } }));
}

/** Each side keeps its home folder, so that whatever it caches there counts. */
function side(args, tool?) {
  const box = new Sandbox();
  onTestFinished(() => box.dispose());
  setUpPi(box);
  const deltas = JSON.parse(JSON.stringify(writeDeltas(CONTENT, 16)).replace('write_file', tool));
  return () => {
    rmSync(box.path('big.py'), { force: true });
    serving(tool ? [encode(deltas, 'tool_calls')] : []);
    return measureIn(box, args, (_, output) => {
      assert.match(output, /All done/);
      if (tool) box.expectFile('big.py', CONTENT);
    });
  };
}

test('peer: pi', async ({ task }) => {
  const pi = [PI, '--offline', '--provider', 'local', '--model', 'scripted', '--print', 'Go.'];
  const sides = [side(holdfastRun()), side(pi), side(holdfastRun(), 'write_file'), side(pi, 'write')];
  const [text, theirText, write, theirWrite] = await inTurn(11, ...sides);
  report(
    task,
    ratio('Text reply, against pi', undefined, text.ms, theirText.ms, 'ms'),
    ratio('100 kB write, against pi', undefined, write.ms, theirWrite.ms, 'ms'),
    ratio('Peak memory in that write, against pi', undefined, write.mb, theirWrite.mb, 'MB'),
  );
});
