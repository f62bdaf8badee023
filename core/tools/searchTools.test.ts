import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { test } from '../../test/support/sandbox';
import { workspaceFiles } from '../workspace/search/files';
import { findRipgrep } from '../workspace/search/searchLines';
import { listFiles } from './listFiles';
import { searchFiles } from './searchFiles';

const signal = new AbortController().signal;
const machineOf = (box, roots = [box.workspace]) => ({ home: box.home, roots });

/** What the model would be told. */
async function use(tool, box, args, context = {}) {
  const planning = tool.plan(args, { machine: machineOf(box), signal, maxChars: 60_000, ...context });
  return planning
    .then((plan) => plan.run())
    .then(
      ({ result }) => result.text,
      (error) => error.message,
    );
}
const list = (box, args = {}, context?) => use(listFiles, box, args, context);
const search = (box, args, context?) => use(searchFiles, box, args, context);

function fill(box, ...names) {
  for (const name of names) box.write(name, 'needle\n');
}

test.for([true, false])('dotfiles are seen, and .gitignore holds under any glob (in git: %s)', async (git, { box }) => {
  fill(box, '.env.example', 'src/a.js', 'src/made.js', 'src/gen/b.js', 'dist/c.js', ...(git ? ['.git/config'] : []));
  box.write('.gitignore', 'dist/\n/src/gen\nmade.js\n');
  expect(await list(box)).toBe('.env.example\n.gitignore\nsrc/a.js');
  for (const scope of [{ glob: '*.js' }, { glob: '**/*.{js,ts}' }, { path: 'src' }, { glob: 'src/**' }]) {
    expect(await list(box, scope)).toBe('src/a.js');
    expect(await search(box, { pattern: 'needle', ...scope })).toBe('src/a.js:1:needle');
  }
  expect(await list(box, { glob: '!*.js' })).toBe('.env.example\n.gitignore');
});

test('a .gitignore above the repository hides nothing in it', async ({ box }) => {
  fill(box, '.git/config', 'a');
  box.write('../.gitignore', '*\n');
  expect(await list(box)).toBe('a');
});

test('what .holdfastignore lists is not reached by a path, a glob or a link', async ({ box }) => {
  box.write('.holdfastignore', 'secret/\n*.pem\n');
  box.write('.gitignore', '!*.pem\n');
  for (const name of ['secret/hunter2', 'hunter2.pem', 'two\nhunter2.pem']) box.write(name, 'needle hunter2\n');
  box.write('a.bin', `needle\n${'\n'.repeat(200_000)}\0`);
  fs.symlinkSync('secret', box.path('door'));
  fs.symlinkSync('hunter2.pem', box.path('link'));
  for (const scope of [{}, { glob: '*.pem' }, { glob: 'secret/**' }, { path: '..' }]) {
    expect((await list(box, scope)) + (await search(box, { pattern: 'needle', ...scope }))).not.toContain('hunter2');
  }
  expect(await search(box, { pattern: 'needle', path: '..', glob: '*.bin' })).toMatch(
    /^a.bin:1:needle\n\[Links .*: door, link\]$/,
  );
  for (const path of ['secret', 'secret/hunter2', 'door', 'link']) {
    expect(await search(box, { pattern: 'needle', path })).toContain('listed in .holdfastignore');
  }
});

test('every root is covered once, each with its own ignore file', async ({ box }) => {
  fill(box, 'a', 'inner/b', 'inner/hidden', '../api/c', '../api/hidden');
  for (const root of ['inner', '../api']) box.write(`${root}/.holdfastignore`, 'hidden\n.holdfastignore');
  const machine = machineOf(box, [box.workspace, box.path('inner'), join(box.root, 'api')]);
  expect(await list(box, {}, { machine })).toBe('a\ninner/b\napi/c');
  expect(await search(box, { pattern: 'needle', path: 'api' }, { machine })).toBe('api/c:1:needle');
  expect(await workspaceFiles(machine, { limit: 2 }, signal)).toMatchObject({ paths: ['a', 'inner/b'], more: true });
  expect(await workspaceFiles(machine, { limit: 3 }, signal)).toMatchObject({ more: false });
});

test.for([
  [{ pattern: '--files' }, /^a:2:--files \$\(x\)$/],
  [{ pattern: '$(x)', literal: true }, /^a:2:/],
  [{ pattern: 'ONE$', ignore_case: true, context: 1 }, /^a:1:one\na-2---files \$\(x\)$/],
  [{ pattern: 'three', path: 'a', glob: 'a' }, /^a:3:three$/],
  [{ pattern: 'absent' }, /No matches/],
  [{ pattern: '(' }, /unclosed group/],
  [{ pattern: 'x', path: 'missing' }, /missing.*ENOENT/],
  [{ pattern: 'x', path: '.git' }, /\.git is left out/],
  [{ pattern: 'binary', path: 'b.bin' }, /Binary.* not searched/],
])('searching %j gives %s', async ([args, told], { box }) => {
  box.write('a', 'one\r\n--files $(x)\r\nthree');
  box.write('b.bin', '\0binary');
  expect(await search(box, args)).toMatch(told);
});

test('a flood of matches or files fits the room, and says that there is more', async ({ box }) => {
  box.write('a', `${'needle '.repeat(10_000)}\n${'needle\n'.repeat(100_000)}`);
  fill(box, ...Array.from({ length: 300 }, (_, n) => `many/file${n}`), 'z');
  const [found, flat] = [
    await search(box, { pattern: 'needle' }, { maxChars: 1_000 }),
    await list(box, { path: 'many' }, { maxChars: 1_000 }),
  ];
  expect(found).toMatch(/^a:1:needle.*\na:2:needle\n.*There is more/s);
  expect(flat).toMatch(/^many\/file0\n.*300 files, not all shown/s);
  expect(Math.max(found.length, flat.length)).toBeLessThanOrEqual(1_000);
  expect(await list(box, {}, { maxChars: 1_000 })).toMatch(/^a\nmany\/ \(300 files\)\nz\n\[302 files/);
});

test('with no folder open, the model is told so', async ({ box }) => {
  expect(await list(box, {}, { machine: machineOf(box, []) })).toContain('no folder is open');
});

test("the user's ripgrep configuration is not read", async ({ box }) => {
  fill(box, 'a');
  box.write('../rgrc', '--replace=changed\n');
  vi.stubEnv('RIPGREP_CONFIG_PATH', box.path('../rgrc'));
  onTestFinished(() => vi.unstubAllEnvs());
  expect(await search(box, { pattern: 'needle' })).toBe('a:1:needle');
});

test.for(['node_modules', 'node_modules.asar.unpacked'])(
  "the editor's ripgrep is found in %s",
  async (modules, { box }) => {
    const name = `${modules}/@vscode/ripgrep/bin/rg`;
    box.write(name, '');
    expect(findRipgrep(box.workspace)).toBe(box.path(name));
  },
);

test('Stop ends a search that hangs', async ({ box }) => {
  const script = `#!/bin/sh\necho $$ > '${box.path('pid')}'\nexec sleep 30\n`;
  box.write('node_modules/@vscode/ripgrep/bin/rg', script, { mode: 0o755 });
  const stop = new AbortController();
  const machine = { ...machineOf(box), editor: { root: box.workspace } };
  const told = search(box, { pattern: 'x' }, { machine, signal: stop.signal });
  await expect.poll(() => box.read('pid'), { timeout: 10_000 }).toMatch(/\d\n/);
  stop.abort();
  expect(await told).toContain('aborted');
  await vi.waitFor(() => expect(() => process.kill(Number(box.read('pid')), 0)).toThrow('ESRCH'), 10_000);
});
