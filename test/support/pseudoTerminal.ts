// The command on a real pseudo-terminal, which util-linux's `script` provides.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { testWith } from './missing';
import { holdfastBin } from './sandbox';

export const onLinux = testWith('script').runIf(process.platform === 'linux');

/** In `words`, $URL is the scripted model's address. */
export function onTerminal(box, words = 'run --base-url "$URL" --model scripted Write.') {
  const env = {
    PATH: process.env.PATH,
    TERM: 'xterm-256color',
    HOME: box.root,
    HOLDFAST_HOME: box.home,
    NODE: process.execPath,
    BIN: holdfastBin(),
    URL: box.model.url,
  };
  const command = `exec "$NODE" "$BIN" ${words}`;
  box.child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], { cwd: box.workspace, env });
  let [screen, answeredUpTo] = ['', 0];
  box.child.stdout.setEncoding('utf8').on('data', (text) => {
    screen += text;
  });
  const type = (keys) => box.child.stdin.write(keys);
  return {
    exitCode: once(box.child, 'exit').then(([code]) => code),
    screen: () => screen,
    shows: (text) => expect.poll(() => screen).toMatch(text),
    type,
    /** Types once `text` has been shown anew. */
    async answer(text, keys) {
      await expect.poll(() => screen.slice(answeredUpTo)).toMatch(text);
      answeredUpTo = screen.length;
      type(keys);
    },
  };
}
