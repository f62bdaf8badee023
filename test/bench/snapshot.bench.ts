// How long a command in Auto waits in a large workspace: for its snapshot, and for its sandbox to be worked out.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Watcher } from '../../core/agent/undo/watch';
import { confine } from '../../core/workspace/sandbox/confinement';
import { startAgent } from '../support/inProcess';
import { test } from '../support/sandbox';
import { inTurn, ratio, report } from './support/figures';

const REPLY_MS = 1_000;

function fill(box, top, folders) {
  for (let folder = 0; folder < folders; folder++) {
    const path = box.path(`${top}${folder % 40}/folder${folder}`);
    mkdirSync(path, { recursive: true });
    for (let file = 0; file < 50; file++) writeFileSync(`${path}/file${file}.ts`, `// ${folder} ${file}\n`);
  }
}

async function waitOfCommand({ conversation }) {
  const { host } = conversation;
  const signal = new AbortController().signal;
  const withoutUndo = (why) => Promise.reject(new Error(why));
  const began = performance.now();
  return new Watcher(conversation).during(
    { callId: 'call', sandboxed: true, signal, withoutUndo },
    async (uncovered) => {
      await confine(
        host,
        host.sandbox,
        { sandboxing: 'workspace', uncovered, writablePaths: [], visiblePaths: [] },
        signal,
      );
      return { ms: performance.now() - began };
    },
  );
}

test('snapshot: a clean repository of 100,000 files', { timeout: 900_000 }, async ({ box, task }) => {
  fill(box, 'part', 2_000);
  fill(box, 'node_modules/package', 1_000);
  box.write('.gitignore', 'node_modules\n');
  // Git reads again every file that is as new as its index.
  await sleep(1_000);
  const settings = ['-c', 'user.name=t', '-c', 'user.email=t@example.com', '-c', 'gc.auto=0'];
  const git = (...words) => execFileSync('git', [...settings, ...words], { cwd: box.workspace });
  git('init', '-q');
  git('add', '-A');
  git('commit', '-qm', 'Start');
  // A clone is packed, and git packs any repository once it has 6,700 loose objects.
  git('gc', '-q');
  async function status() {
    const began = performance.now();
    git('status', '--porcelain');
    return { ms: performance.now() - began };
  }
  let homes = 0;
  const fresh = () => startAgent(box, { host: { home: `${box.home}-${homes++}` } });
  // As in a turn, where the snapshot begins while the model writes its first call.
  async function afterReply() {
    const agent = fresh();
    const due = performance.now() + REPLY_MS;
    agent.conversation.watcher.prepare(new AbortController().signal);
    await sleep(REPLY_MS);
    await waitOfCommand(agent);
    return { ms: performance.now() - due };
  }
  const [first, statusThen] = await inTurn(5, afterReply, status);
  const agent = fresh();
  await waitOfCommand(agent);
  const [later, statusLater] = await inTurn(9, () => waitOfCommand(agent), status);
  report(
    task,
    ratio('Wait of the first command among 100,000 files, against git status', 10, first.ms, statusThen.ms, 'ms'),
    ratio('Wait of a later command there, against git status', 2, later.ms, statusLater.ms, 'ms'),
  );
});
