// Snapshots and Undo with Windows' paths. Wine's PowerShell runs nothing, so an MCP call stands for the command.
import { once } from 'node:events';
import { expect } from 'vitest';
import { REPO, sh, stateOf } from '../support/gitState';
import { launchUnderWine } from '../support/launch';
import { configureUser, serverLog, stdioEntry } from '../support/mcpServer';
import { call, inOrder } from '../support/replies';
import { holdfastBin, test } from '../support/sandbox';

test('what a call did to files, folders and the repository is undone and redone', async ({ box }) => {
  sh(box, `echo '*.db' > .gitignore && mkdir -p src empty && echo code > src/a.js && ${REPO} && echo rows > dev.db`);
  configureUser(box, {
    example: stdioEntry(box, { command: `Z:${process.env.WINDOWS_NODE}`, flags: ['--await-file'] }),
  });
  await box.serve(inOrder([call('mcp__example__await_file', { file: box.path('done') })]));
  // Windows has no modes to compare.
  const state = () => Object.entries(stateOf(box)).map(([path, entry]) => [path, entry.replace(/^\d{5,6}/, '')]);
  const before = state();
  const running = box.run();
  await expect.poll(() => serverLog(box)).toContain('waiting');
  sh(box, 'rm -r .git src empty && cat dev.db > dev.bak && rm dev.db && echo two > a.txt && touch done');
  await running;
  const after = state();

  for (const [word, wanted] of [
    ['undo', before],
    ['redo', after],
  ]) {
    const env = { PATH: process.env.PATH, HOME: box.root, HOLDFAST_HOME: box.home };
    const { child, printed } = launchUnderWine({ args: [holdfastBin(), word], cwd: box.workspace, env });
    await once(child, 'close');
    expect(state(), printed()).toEqual(wanted);
  }
});
