// The `holdfast` command as people install it, away from the checkout. The git install takes the last commit.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { root } from '../../scripts/lib/programs.mjs';
import { call, inOrder, once, sampleFile, writer } from '../support/replies';
import { type Sandbox, test } from '../support/sandbox';

const FILE = sampleFile(10_000);

// Without the settings that `npm run` hands down, which are about the checkout.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_ENV)/.test(name)));
const npm = async (cwd: string, ...words: string[]) => (await promisify(execFile)('npm', words, { cwd, env })).stdout;

async function expectMainJob(box: Sandbox, source: string) {
  const prefix = join(box.root, 'installed');
  await npm(box.root, 'install', '--global', '--prefix', prefix, source);
  box.bin = join(prefix, 'bin/holdfast');
  box.write('notes.txt', 'a needle\n');
  const turns = await box.serve(
    inOrder([call('search_files', { pattern: 'needle' })], writer('a.py', FILE, { room: once(5_000) })),
  );
  await box.run();
  expect([turns[1].told, turns[2].anchor]).toEqual([expect.stringContaining('notes.txt'), expect.any(String)]);
  box.expectFile('a.py', FILE);
}

test("from npm pack's tarball, it searches and finishes a cut-off file", async ({ box }) => {
  const [{ filename, files }] = JSON.parse(await npm(root, 'pack', '--json', '--pack-destination', box.root));
  expect(files.map(({ path }) => path).filter((path) => !path.startsWith('dist/'))).toEqual([
    'LICENSE',
    'README.md',
    'package.json',
  ]);
  await expectMainJob(box, join(box.root, filename));
});

test('from a git URL, it searches and finishes a cut-off file', async ({ box }) => {
  await expectMainJob(box, `git+${pathToFileURL(root)}`);
});

test("from the tarball, the manual's example of the library has the right types, and finishes a cut-off file", async ({
  box,
}) => {
  const [{ filename }] = JSON.parse(await npm(root, 'pack', '--json', '--pack-destination', box.root));
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(root, 'docs/hosts.md'), 'utf8'));
  box.write('../package.json', '{}');
  box.write('../example.mjs', example);
  box.write('../example.mts', `${example}\n// @ts-expect-error\nconversation.session.drafts[0].nothing;\n`);
  await npm(box.root, 'install', filename, '@types/node@20');
  const compiler = join(root, 'node_modules/.bin/tsc');
  const strictly = '--noEmit --strict --skipLibCheck --module nodenext --types node example.mts'.split(' ');
  await promisify(execFile)(compiler, strictly, { cwd: box.root });

  await box.serve(writer('a.py', FILE, { room: once(5_000) }));
  box.write('../data/config.json', JSON.stringify({ models: [{ baseUrl: box.model.url, model: 'scripted' }] }));
  const options = { cwd: box.workspace, env: { PATH: env.PATH, HOME: box.root, HOLDFAST_HOME: box.home } };
  await promisify(execFile)(process.execPath, [join(box.root, 'example.mjs')], options);
  box.expectFile('a.py', FILE);
});
