import { statSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { sandboxHost, startAgent } from '../../test/support/inProcess';
import { call, inOrder, sampleFile } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { createSession } from '../journal/sessions';
import { Conversation } from '../service/conversation';
import { Shared } from '../service/shared';
import { writeGuarded } from '../workspace/files/writer';

const patch = (...sections: string[]) =>
  call('apply_patch', { input: `*** Begin Patch\n${sections.join('')}*** End Patch` });
const added = (path: string, text: string) => `*** Add File: ${path}\n${text.replace(/^(?=.)/gms, '+')}`;
const cutAt = ({ calls: [{ name, args }] }, words: string) => ({
  calls: [{ name, args: args.slice(0, args.indexOf(words)) }],
  finish: 'length',
});
const filesOf = (box) => Object.fromEntries(box.list().map((name) => [name, box.read(name)]));

const BEFORE = {
  'a.py': 'def f():\n    return 1\n\ndef g():\n    return 1\n',
  'gone.txt': 'x\n',
  'run.sh': 'one\ntwo\n',
};
const AFTER = {
  'a.py': 'def f():\n    return 1\n\ndef g():\n    return 2\n',
  'go.sh': 'one\n2\n',
  'new.txt': 'a\n\nb\n',
};
const UPDATE = '*** Update File: a.py\n@@ def g():\n-    return 1\n+    return 2\n';
const MOVE = '*** Update File: run.sh\n*** Move to: go.sh\n@@\n one\n-two\n+2\n';
const ALL = patch(added('new.txt', 'a\n\nb\n'), UPDATE, '*** Delete File: gone.txt\n', MOVE);

function lay(box) {
  for (const [name, text] of Object.entries(BEFORE)) box.write(name, text, { mode: 0o755 });
}

test('a patch is one approval, keeps the mode of what it moves, and is undone in full', async ({ box }) => {
  lay(box);
  await box.serve(inOrder([ALL]));
  const user = startAgent(box, { settings: { approve: 'ask' }, answer: () => ({ choice: 'accept' }) });
  await user.send();
  expect(user.asked.map(({ diff }) => diff.lines.filter(({ kind }) => kind === 'gap').map(({ text }) => text))).toEqual(
    [['new.txt', 'a.py', 'go.sh', 'gone.txt is deleted', 'run.sh is deleted']],
  );
  expect([filesOf(box), statSync(box.path('go.sh')).mode & 0o777]).toEqual([AFTER, 0o755]);
  await user.undoAll();
  expect([filesOf(box), statSync(box.path('gone.txt')).mode & 0o777]).toEqual([BEFORE, 0o755]);
});

test.for([0, 1, 2, 3, 4])('a disk that fails at write %i leaves every file as it was', async (failing, { box }) => {
  lay(box);
  await box.serve(inOrder([ALL]));
  let count = 0;
  const write = async (request) => (count++ === failing ? { ok: false, error: 'full' } : writeGuarded(request));
  const user = startAgent(box, { host: { write } });
  await user.send();
  expect([filesOf(box), user.session().changes, user.calls()[0].status]).toEqual([BEFORE, [], 'errored']);
});

test('a crash between two files is rolled back when the conversation opens', async ({ box }) => {
  lay(box);
  await box.serve(inOrder([ALL]));
  let count = 0;
  const write = (request) => (count++ < 3 ? writeGuarded(request) : new Promise(() => undefined));
  const shared = new Shared(sandboxHost(box, { host: { write } }).host);
  const dying = new Conversation(shared, createSession(shared));
  void dying.handle({ type: 'send', text: 'Go.' });
  await expect.poll(() => count).toBe(4);
  dying.store.close();
  await startAgent(box, { sessionId: dying.store.session.id }).conversation.recover();
  expect(filesOf(box)).toEqual(BEFORE);
});

test.for([
  ['CRLF and no final line break', 'a\r\nb', '@@\n a\n-b\n+c\n+d\n', 'a\r\nc\r\nd'],
  ['whole lines only', 'max = 1\nx = 1\n', '-x = 1\n+x = 2\n', 'max = 1\nx = 2\n'],
  ['hunks in order', 'a\nx\nb\nx\n', '@@\n a\n-x\n+y\n@@\n-x\n+z\n', 'a\ny\nb\nz\n'],
  ['two heads', 'A\n f\n  x\nB\n f\n  x\n', '@@ B\n@@ f\n-  x\n+  y\n', 'A\n f\n  x\nB\n f\n  y\n'],
  ['the end of the file', 'x\ny\nx\n', '-x\n+z\n*** End of File\n', 'x\ny\nz\n'],
  ['no context', 'x\n', '@@\n+y\n', 'x\ny\n'],
  [
    'ranges, and spaces for tabs',
    'if a {\n\tb()\n}\n',
    '@@ -1,3 +1,3 @@\n if a {\n-    b()\n+    c()\n }\n',
    'if a {\n\tc()\n}\n',
  ],
])('an update with %s', async ([, before, hunks, after], { box }) => {
  box.write('f.txt', before);
  await box.serve(inOrder([patch(`*** Update File: f.txt\n${hunks}`)]));
  await startAgent(box).send();
  box.expectFile('f.txt', after);
});

test.for([
  ['matches more than once', patch(added('n.txt', 'x\n'), '*** Update File: a.py\n-    return 1\n+    return 2\n')],
  ['was not found', patch(added('n.txt', 'x\n'), MOVE.replace('-two', '-ten'))],
  ['has that name already', patch(MOVE.replace('go.sh', 'a.py'))],
  ['names a.py twice', patch(UPDATE, UPDATE)],
  ['must begin with "+"', patch('*** Add File: n.txt\nbare\n')],
  ['has not been read', patch(added('a.py', 'x\n'), '*** Delete File: gone.txt\n')],
  ['is a link', patch('*** Delete File: link\n')],
  ['no "*** End Patch"', call('apply_patch', { input: `*** Begin Patch\n${UPDATE}` })],
])('a patch is refused: %s', async ([reason, reply], { box }) => {
  lay(box);
  symlinkSync('gone.txt', box.path('link'));
  const turns = await box.serve(inOrder([reply]));
  await startAgent(box).send();
  expect([turns[1].told, filesOf(box)]).toEqual([expect.stringContaining(reason), { ...BEFORE, link: 'x\n' }]);
});

test('a patch cut in a new file holds its earlier sections, and applies them with the rest', async ({ box }) => {
  lay(box);
  const text = sampleFile(2_000);
  const rest = ({ anchor }) => call('continue_file', { path: 'f.py', content: text.slice(text.indexOf(anchor)) });
  await box.serve(inOrder([cutAt(patch(UPDATE, added('f.py', text)), 'd_15 *'), rest]));
  const user = startAgent(box);
  await user.send();
  expect(filesOf(box)).toEqual(BEFORE);
  await user.choose('continue');
  expect([filesOf(box), user.session().drafts]).toEqual([{ ...BEFORE, 'a.py': AFTER['a.py'], 'f.py': text }, []]);
});

test.for([
  ['continued', ({ anchor }) => call('continue_file', { path: 'run.sh', content: `${anchor}wo\n+2\n` })],
  ['sent again', patch(UPDATE, MOVE)],
])('a patch cut in a hunk is %s', async ([, next], { box }) => {
  lay(box);
  await box.serve(inOrder([cutAt(patch(UPDATE, MOVE), 'wo\\n+2'), next]));
  const user = startAgent(box, { settings: { onCutOff: 'continue' } });
  await user.send();
  const after = { 'a.py': AFTER['a.py'], 'go.sh': AFTER['go.sh'], 'gone.txt': 'x\n' };
  expect([filesOf(box), user.session().drafts]).toEqual([after, []]);
});

test.for([
  ['openai/gpt-5.1-codex', 'apply_patch'],
  ['qwen3', 'edit_file'],
])('%s is offered %s alone', async ([model, tool], { box }) => {
  const turns = await box.serve(inOrder([]));
  await startAgent(box, { config: { model } }).send();
  expect(turns[0].body.tools.map((each) => each.function.name).filter((name) => /patch|edit/.test(name))).toEqual([
    tool,
  ]);
});
