// What the snapshots round a command cost in a large workspace.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { openRepository } from '../../core/workspace/checkout/repository';
import { takeSnapshot } from '../../core/workspace/checkout/snapshot';
import { test } from '../support/sandbox';
import { inTurn, ratio, report } from './support/figures';

const [FOLDERS, FILES_IN_EACH] = [2_000, 50];

async function timed(work) {
  const began = performance.now();
  await work();
  return { ms: performance.now() - began };
}

test('snapshot: an unchanged tree of 100,000 files', { timeout: 900_000 }, async ({ box, task }) => {
  for (let folder = 0; folder < FOLDERS; folder++) {
    const path = box.path(`part${folder % 40}/folder${folder}`);
    mkdirSync(path, { recursive: true });
    for (let file = 0; file < FILES_IN_EACH; file++) writeFileSync(`${path}/file${file}.ts`, `// ${folder} ${file}\n`);
  }
  // Git reads again every file that is as new as its index.
  await sleep(1_000);
  const settings = ['-c', 'user.name=t', '-c', 'user.email=t@example.com', '-c', 'gc.auto=0'];
  const git = (...words) => execFileSync('git', [...settings, ...words], { cwd: box.workspace });
  git('init', '-q');
  git('add', '-A');
  git('commit', '-qm', 'Start');
  const repository = await openRepository(box.home, box.workspace);
  const first = await timed(() => takeSnapshot(repository));
  const [ours, status] = await inTurn(
    9,
    () => timed(() => takeSnapshot(repository)),
    () => timed(() => git('status', '--porcelain')),
  );
  report(task, ratio('Snapshot of 100,000 unchanged files, against git status', 2, ours.ms, status.ms, 'ms'), {
    name: 'The first snapshot of those files',
    value: first.ms / 1_000,
    unit: 's',
    detail: 'once for each folder',
  });
});
