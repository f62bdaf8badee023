// Auto and plan mode in the real bubblewrap.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished } from 'vitest';
import { inAuto, setVariable, shell } from '../../../test/support/inAuto';
import { allNeed } from '../../../test/support/missing';
import { call } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';
import { treeOf } from '../../../test/support/tree';

function makeRepository(box) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']]) {
    execFileSync('git', [...identity, ...args], { cwd: box.workspace, stdio: 'pipe' });
  }
}

async function listen(...where) {
  const server = createServer((socket) => socket.end('reached')).listen(...where);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server;
}

describe.runIf(process.platform === 'linux')('the sandbox', () => {
  allNeed('sandbox');

  test('lets git run although the environment configures it, and hides those settings', async ({ box }) => {
    setVariable('GIT_CONFIG_COUNT', '1');
    setVariable('GIT_CONFIG_KEY_0', 'http.extraHeader');
    setVariable('GIT_CONFIG_VALUE_0', 'Authorization: dummy');
    const { told } = await inAuto(box, 'git config --list >/dev/null && ! env | grep Authorization');
    expect(told).toBe('[No output]\n[Exit code 0]');
  });

  test('lets a refactor run unasked, and Undo takes it back', async ({ box }) => {
    box.write('src/a.js', 'old\n');
    makeRepository(box);
    const before = treeOf(box.path('src'));
    const user = await inAuto(box, 'git mv src/a.js src/b.js && sed -i s/old/new/ src/b.js && mktemp >/dev/null');
    expect([user.told, user.asked, user.calls()[0].sandbox]).toEqual(['[No output]\n[Exit code 0]', [], 'workspace']);
    expect(box.read('src/b.js')).toBe('new\n');
    await user.undoAll();
    expect(treeOf(box.path('src'))).toEqual(before);
  });

  test.for([
    'echo x > ../outside',
    'echo x > .git/hooks/pre-commit',
    'echo x >> .git/config',
    'echo x > .husky/pre-push',
    'echo x > tools/env.sh',
    'echo x > app/.vscode/tasks.json',
    'mv app moved',
    'mv .git moved',
    'rm .mcp.json',
  ])('changes nothing on %j', async (command, { box }) => {
    for (const name of ['.husky/pre-push', 'tools/env.sh', 'app/.vscode/tasks.json', '.mcp.json'])
      box.write(name, '{}');
    fs.symlinkSync('tools/env.sh', box.path('.envrc'));
    makeRepository(box);
    const before = treeOf(box.workspace);
    await inAuto(box, command);
    expect([treeOf(box.workspace), fs.existsSync(box.path('../outside'))]).toEqual([before, false]);
  });

  test.for([
    '.envrc',
    'sub/.vscode/tasks.json',
    'sub/.git/hooks/pre-commit',
    '.github/hooks/a.json',
    '.claude/settings.json',
  ])('takes back a command that makes %s, until the user allows it', async (name, { box }) => {
    const user = await inAuto(box, `touch also; mkdir -p $(dirname ${name}); echo x > ${name}`);
    expect([box.list(), user.notes()]).toEqual([[], [expect.stringContaining(`wrote ${name}`)]]);
    await user.redo();
    expect([box.read('also'), box.read(name)]).toEqual(['', 'x\n']);
  });

  test('lets git make a repository that runs nothing, and no other', async ({ box }) => {
    await inAuto(box, 'git init -q plain');
    await inAuto(box, 'git init -q armed && git -C armed config core.fsmonitor ./run');
    expect(fs.readdirSync(box.workspace)).toEqual(['plain']);
  });

  test('cannot write in .vscode, though there is none yet, and git does not trip over that', async ({ box }) => {
    box.write('a', '');
    makeRepository(box);
    const { told } = await inAuto(
      box,
      'echo x > .vscode/tasks.json; git clean -fd && git status --short && echo clean',
    );
    expect([told, fs.readdirSync(box.workspace).sort()]).toEqual([
      expect.stringMatching(/Read-only file system\nclean\n/),
      ['.git', 'a'],
    ]);
  });

  test('keeps what Undo could not bring back read-only, and says so', async ({ box }) => {
    box.write('../outside', 'mine\n');
    fs.linkSync(box.path('../outside'), box.path('linked'));
    box.write('large', '');
    fs.truncateSync(box.path('large'), 101 * 2 ** 20);
    const { told } = await inAuto(box, 'echo x > linked; echo x > large; rm large');
    expect([box.read('linked'), fs.statSync(box.path('large')).size]).toEqual(['mine\n', 101 * 2 ** 20]);
    expect(told).toContain('Undo could not bring them back: large, linked');
  });

  test('asks if no snapshot can be taken, and says why', async ({ box }) => {
    fs.mkdirSync(box.home, { recursive: true });
    fs.writeFileSync(join(box.home, 'snapshots'), 'in the way');
    const { asked } = await inAuto(box, 'touch a');
    expect([asked[0].cautions, box.list()]).toEqual([[expect.stringMatching(/no snapshot.*not a folder/)], []]);
  });

  test('hides secrets and ignored paths, but not a specimen', async ({ box }) => {
    setVariable('HOME', box.path('home'));
    setVariable('DEPLOY_TOKEN', 'hunter2');
    for (const name of ['.env', 'api/.env.local', 'private/notes', 'home/.ssh/key']) box.write(name, 'hunter2');
    box.write('.holdfastignore', 'private/\n');
    box.write('.env.example', 'specimen');
    const { told } = await inAuto(box, 'cat .env* api/.env.local private/notes ~/.ssh/key; echo "$DEPLOY_TOKEN"');
    expect(told).toContain('specimen');
    expect(told).not.toContain('hunter2');
  });

  test('does not break npm by hiding its settings', async ({ box }) => {
    setVariable('HOME', box.path('home'));
    box.write('home/.npmrc', '_auth=hunter2');
    box.write('package.json', JSON.stringify({ scripts: { test: 'echo passed' } }));
    expect((await inAuto(box, 'npm test --silent')).told).toBe('passed\n[Exit code 0]');
  });

  test('reaches neither a port nor a socket, and the model learns the way out', async ({ box }) => {
    const { port } = (await listen(0, '127.0.0.1')).address();
    await listen(box.path('socket'));
    box.write('probe.js', "require('net').connect(process.argv[2], '127.0.0.1').pipe(process.stdout);");
    const { told } = await inAuto(box, `node probe.js ${port} || node probe.js ./socket`);
    expect(told).not.toContain('reached');
    expect(told).toMatch(/only through.*unsandboxed: true/s);
  });

  test('can be given a folder to write to', async ({ box }) => {
    box.write('../shared/old', '');
    await inAuto(box, 'touch ../shared/new', { settings: { writablePaths: [box.path('../shared')] } });
    expect(fs.readdirSync(box.path('../shared')).sort()).toEqual(['new', 'old']);
  });

  test('shares its temporary folder with the file tools', async ({ box }) => {
    const { told } = await inAuto(box, [
      'echo left > /tmp/left-by-a-command',
      call('read_file', { path: '/tmp/left-by-a-command' }),
    ]);
    expect(told).toContain('left');
    expect(fs.existsSync('/tmp/left-by-a-command')).toBe(false);
  });

  test.for([
    ['over the user’s own', ''],
    ['in an empty one, where bubblewrap has no overlays', 'case "$*" in *--overlay*) exit 1; esac'],
  ])('writes caches %s', async ([, guard], { box }) => {
    const real = execFileSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).trim();
    const home = fs.mkdtempSync('/var/tmp/holdfast-');
    onTestFinished(() => fs.rmSync(home, { recursive: true }));
    fs.mkdirSync(join(home, 'browsers'));
    fs.writeFileSync(join(home, 'browsers/kept'), 'installed\n');
    box.write('../bin/bwrap', `#!/bin/sh\n${guard}\nexec ${real} "$@"`, { mode: 0o755 });
    setVariable('PATH', `${box.path('../bin')}:${process.env.PATH}`);
    setVariable('XDG_CACHE_HOME', home);
    const { told } = await inAuto(box, [
      'cd $XDG_CACHE_HOME; mkdir uv; echo wheel > uv/a',
      'cd $XDG_CACHE_HOME; cat uv/a browsers/kept',
    ]);
    expect([told, fs.readdirSync(home)]).toEqual(['wheel\ninstalled\n[Exit code 0]', ['browsers']]);
  });

  test("cannot plant code in Holdfast's own cache, even where the user lets it write all round", async ({ box }) => {
    const home = fs.mkdtempSync('/var/tmp/holdfast-');
    onTestFinished(() => fs.rmSync(home, { recursive: true }));
    setVariable('XDG_CACHE_HOME', join(home, 'cache'));
    const plant = `cd ${home}; touch allowed; mv cache moved; mkdir -p cache/holdfast; touch cache/holdfast/planted`;
    await inAuto(box, plant, { settings: { writablePaths: [home] } });
    expect(fs.readdirSync(home, { recursive: true }).sort()).toEqual(['allowed', 'cache', 'cache/holdfast']);
  });

  test('is left only with approval', async ({ box }) => {
    const { asked } = await inAuto(box, shell('touch a', { unsandboxed: true }));
    expect([asked, box.list()]).toEqual([[{ cautions: [expect.stringContaining('outside the sandbox')] }], []]);
  });

  test('lets plan mode read the history and write nothing', async ({ box }) => {
    box.write('a', '');
    makeRepository(box);
    const { told } = await inAuto(box, 'git log --format=%s; touch b', { settings: { readOnly: 'plan' } });
    expect(told).toMatch(/^First\n.*sandbox of plan mode/s);
    expect(box.list()).not.toContain('b');
  });

  test.for([
    [undefined, 'sudo apt install bubblewrap'],
    ['#!/bin/sh\necho no namespaces >&2; exit 1', 'user namespaces'],
  ])('that cannot start means asking: %#', async ([program, advice], { box }) => {
    for (const name of program ? ['bwrap', 'nsenter'] : []) box.write(`../bin/${name}`, program, { mode: 0o755 });
    setVariable('PATH', join(box.root, 'bin'));
    const { asked } = await inAuto(box, 'echo > a');
    expect([asked[0].cautions[0], box.list()]).toEqual([expect.stringContaining(advice), []]);
  });
});
