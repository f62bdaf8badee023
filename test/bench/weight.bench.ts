// What Holdfast costs someone who has only installed it.

import { cpSync, readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { root } from '../../scripts/lib/programs.mjs';
import { test } from '../editor/harness/ownBrowser';
import { ownEditor, ownProfile } from '../editor/harness/window';
import { figure, report } from './support/figures';
import { MB } from './support/streams';

const WATCH_MS = 3_000;

test('start-up: code loaded and processes', async ({ editor, box, task }) => {
  const dist = join(ownProfile().extension, 'dist');
  const stat = (name) => statSync(join(dist, name));
  const files = readdirSync(dist, { recursive: true, encoding: 'utf8' }).filter((name) => stat(name).isFile());
  const kilobytes = (names) => names.reduce((sum, name) => sum + stat(name).size, 0) / 1000;
  // Access times show what any process has read, without a hook in the editor.
  for (const name of files) utimesSync(join(dist, name), 0, stat(name).mtime);
  const read = () => files.filter((name) => stat(name).atimeMs > 0);

  editor.configure({ 'holdfast.localServers': [] });
  await editor.page.goto(`${ownEditor().url}?folder=${encodeURIComponent(box.workspace)}`);
  const message = 'Holdfast was not activated, or the temporary folder keeps no access times';
  await expect.poll(read, { message }).toContain('extension.cjs');
  await sleep(WATCH_MS);
  const [loaded, agents] = [read(), editor.agents().length];

  // The same instruments must see the work that first use does.
  await editor.showSidebar();
  await expect.poll(editor.agents).toHaveLength(1);
  await expect.poll(read).toContain('agent.cjs');
  report(
    task,
    {
      name: 'Start-up: code loaded before first use',
      value: kilobytes(loaded),
      unit: 'kB',
      limit: 5,
      detail: `${loaded.join(', ')}, of ${figure(kilobytes(files))} kB`,
    },
    { name: 'Start-up: agents before first use', value: agents, unit: 'processes', limit: 0, detail: '1 after it' },
  );
});

test('vsix: size', async ({ box, task }) => {
  cpSync(ownProfile().extension, box.workspace, { recursive: true });
  for (const name of ['README.md', 'LICENSE', '.vscodeignore']) cpSync(join(root, name), box.path(name));
  const packagePath = join(box.root, 'holdfast.vsix');
  const asInPackageScript = { dependencies: false, allowMissingRepository: true, rewriteRelativeLinks: false };
  const { createVSIX } = await import('@vscode/vsce');
  await createVSIX({ cwd: box.workspace, packagePath, ...asInPackageScript });
  const { size } = statSync(packagePath);
  report(task, {
    name: 'The .vsix',
    value: size / MB,
    unit: 'MB',
    limit: 3,
    detail: `${size.toLocaleString('en')} bytes`,
  });
});
