// The command on a real pseudo-terminal, which util-linux's `script` provides.
import { spawn } from 'node:child_process';
import { once as emitted } from 'node:events';
import { expect } from 'vitest';
import { call, inOrder, once, sampleFile, writer } from '../support/replies';
import { holdfastBin, test } from '../support/sandbox';

test.runIf(process.platform === 'linux')(
  'on a terminal it shows progress, and asks about a draft, a write and commands',
  async ({ box }) => {
    const file = sampleFile(1_500);
    const onSent = () => expect.poll(() => screen, { timeout: 20_000 }).toContain('characters so far');
    box.write('build/old', '');
    const writing = writer('a.py', file, { room: once(1_000), cut: { finish: 'length', onSent } });
    const commands = ['touch one', 'touch two', 'rm one'].map((command) => call('run_command', { command }));
    const turns = await box.serve(
      inOrder([writing, writing, call('run_command', { command: 'rm old', cwd: 'build' }), ...commands]),
    );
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
      [/touch one.*a: always/s, 'a'],
      [/rm one.*Allow it\?/s, 'Leave it.'],
    ]) {
      await expect.poll(() => screen, { timeout: 20_000 }).toMatch(question);
      box.child.stdin.write(`${answer}\r`);
    }
    expect((await exited)[0]).toBe(0);
    box.expectFile('a.py', file);
    expect(box.list()).toEqual(['a.py', 'build', 'one', 'two']);
    expect(turns.at(-1).told).toContain('Reason: Leave it.');
  },
);
