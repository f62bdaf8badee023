// The command on a real pseudo-terminal, which util-linux's `script` provides.
import { spawn } from 'node:child_process';
import { once as emitted } from 'node:events';
import { expect } from 'vitest';
import { call, inOrder, once, sampleFile, writer } from '../support/replies';
import { holdfastBin, test } from '../support/sandbox';

test.runIf(process.platform === 'linux')(
  'on a terminal it shows progress, and asks about a draft, a write and a command',
  async ({ box }) => {
    const file = sampleFile(1_500);
    const onSent = () => expect.poll(() => screen, { timeout: 20_000 }).toContain('characters so far');
    box.write('build/old', '');
    const writing = writer('a.py', file, { room: once(1_000), cut: { finish: 'length', onSent } });
    await box.serve(inOrder([writing, writing, call('run_command', { command: 'rm old', cwd: 'build' })]));
    const env = {
      PATH: process.env.PATH,
      HOLDFAST_HOME: box.home,
      NODE: process.execPath,
      BIN: holdfastBin(),
      URL: box.model.url,
    };
    const command = '"$NODE" "$BIN" run --base-url "$URL" --model scripted Write.';
    box.child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
      cwd: box.workspace,
      env,
    });
    let screen = '';
    box.child.stdout.on('data', (bytes) => {
      screen += bytes;
    });
    const exited = emitted(box.child, 'exit');
    for (const [question, answer] of [
      ['or Enter to decide later?', 'c'],
      [/…\d+ more lines.*Allow it\?/s, 'y'],
      [/run_command \(in build\) rm old.*Allow it\?/s, 'y'],
    ]) {
      await expect.poll(() => screen, { timeout: 20_000 }).toMatch(question);
      box.child.stdin.write(`${answer}\r`);
    }
    expect((await exited)[0]).toBe(0);
    box.expectFile('a.py', file);
  },
);
