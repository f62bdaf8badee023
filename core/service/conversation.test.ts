import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { sandboxHost, startAgent } from '../../test/support/inProcess';
import { call, DONE, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { deleteStored, listSessions, renameStored } from '../journal/history';
import { Completions } from './completions';
import { toMarkdown } from './markdown';
import { Shared } from './shared';

const write = (path: string, content = 'x') => call('write_file', { path, content });
const labels = (user) =>
  user
    .session()
    .history.find(({ kind }) => kind === 'user')
    .attachments?.map(({ label }) => label);

test('a mentioned file is attached and counts as read; a folder is listed; other @ words stay words', async ({
  box,
}) => {
  box.write('src/my notes.txt', 'first thoughts');
  const turns = await box.serve(inOrder([write('src/my notes.txt', 'second')]));
  const user = startAgent(box);
  await user.send('See @"src/my notes.txt" and @src/, with @types/node, me@example.com.');
  expect(labels(user)).toEqual(['@src/my notes.txt', '@src/']);
  expect(turns[0].told).toMatch(/first thoughts.*name="@src\/">\nsrc\/my notes.txt/s);
  box.expectFile('src/my notes.txt', 'second');
});

test('an ignored file gets through neither as a mention nor in the git diff', async ({ box }) => {
  const git = (...words) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...words], { cwd: box.workspace });
  for (const name of ['open', 'secret']) box.write(name, 'old\n');
  box.write('.holdfastignore', 'secret\n');
  for (const words of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Start'],
  ])
    git(...words);
  box.write('open', 'new line\n');
  box.write('secret', 'hunter2\n');
  const turns = await box.serve(() => DONE);
  const user = startAgent(box);
  await user.send('@diff @secret');
  expect(turns[0].told).toContain('+new line');
  expect(turns[0].rawBody).not.toContain('hunter2');
  expect(user.session().history[0].attachments[1].problem).toContain('.holdfastignore');
});

test("a prompt file expands with its arguments, but not an untrusted workspace's", async ({ box }) => {
  box.write('.holdfast/prompts/review.md', '\ufeff---\r\ndescription: x\r\n---\r\nReview $ARGUMENTS closely.\r\n');
  mkdirSync(join(box.home, 'prompts'), { recursive: true });
  writeFileSync(join(box.home, 'prompts/review.md'), 'My own review.');
  const turns = await box.serve(() => DONE);
  const user = startAgent(box);
  await user.send('/review the $& parser');
  user.settings.readOnly = 'untrusted';
  await user.send('/review');
  expect(turns[0].told).toContain('">\nReview the $& parser closely.\n<');
  expect(turns[1].told).toContain('My own review.');
});

test('completion puts matching names first, and goes on inside a folder', async ({ box }) => {
  for (const name of ['src/parser.ts', 'docs/a parser note.md', 'parse/x.ts', '.holdfast/prompts/fix.md'])
    box.write(name, '');
  const completions = new Completions(new Shared(sandboxHost(box).host).mcp);
  const { host } = startAgent(box).conversation;
  const inserts = async (word: string) => (await completions.for(host, word)).map(({ insert }) => insert);
  expect(await inserts('@parse')).toEqual(['@parse/', '@src/parser.ts', '@parse/x.ts', '@"docs/a parser note.md"']);
  expect(await inserts('@"docs/a "par')).toEqual(['@"docs/a parser note.md"']);
  expect([await inserts('@src/'), await inserts('@dif'), await inserts('/f')]).toEqual([
    ['@src/parser.ts'],
    ['@diff'],
    ['/fix'],
  ]);
});

test.for([
  ['between steps', write('a')],
  ['when the turn would have ended', DONE],
] as const)('a message typed during a run is delivered %s', async ([, reply], { box }) => {
  const user = startAgent(box);
  const sends = [];
  const onSent = async () => {
    sends.push(user.send('Also this.'), user.send('Not this.'));
    await expect.poll(() => user.session().queued.length).toBe(2);
    await user.conversation.handle({ type: 'withdraw', messageId: user.session().queued[1].id });
  };
  const turns = await box.serve(inOrder([{ ...reply, onSent }]));
  await user.send();
  await Promise.all(sends);
  expect(turns.length).toBe(2);
  expect(turns[1].told).toMatch(/Also this\.$/);
});

test.for([true, false])('rewinding forgets later messages and drafts, with files: %s', async (files, { box }) => {
  const cut = { calls: [{ name: 'write_file', args: '{"path":"c","content":"half' }], finish: 'length' };
  const turns = await box.serve(inOrder([write('a'), DONE, write('b'), cut]));
  const user = startAgent(box);
  await user.send('First.');
  await user.send('Second.');
  await user.conversation.handle({ type: 'rewind', messageId: user.session().turn, files });
  await user.send('Third.');
  expect([box.list(), user.session().drafts]).toEqual([files ? ['a'] : ['a', 'b'], []]);
  expect(turns.at(-1).rawBody).not.toContain('Second.');
});

test('edit and resend replaces the message once, and keeps its image and selection', async ({ box }) => {
  const turns = await box.serve(() => DONE);
  const user = startAgent(box);
  const extras = {
    images: [{ mediaType: 'image/png', data: 'UE5H' }],
    attachments: [{ label: 'a:1-2', text: 'picked' }],
  };
  await user.conversation.handle({ type: 'send', text: 'Old words.', ...extras });
  const resend = { type: 'send', text: 'New words.', replaces: user.session().turn } as const;
  await Promise.all([user.conversation.handle(resend), user.conversation.handle(resend)]);
  expect(turns.length).toBe(2);
  expect(turns[1].rawBody).not.toContain('Old words.');
  for (const kept of ['New words.', 'picked', 'UE5H']) expect(turns[1].rawBody).toContain(kept);
});

test('edit and resend can leave attachments out, and goes before a message that was left in the queue', async ({
  box,
}) => {
  const user = startAgent(box);
  async function queueAndStop() {
    void user.send('Left waiting.');
    await expect.poll(() => user.session().queued).toHaveLength(1);
    await user.conversation.handle({ type: 'stop' });
  }
  const turns = await box.serve(inOrder([{ ...DONE, onSent: queueAndStop }]));
  const attachments = [{ kind: 'selection', label: 'a:1-2', text: 'picked' }];
  await user.conversation.handle({ type: 'send', text: 'Old words.', attachments });
  await user.conversation.handle({ type: 'send', text: 'New words.', attachments: [], replaces: user.session().turn });
  expect(turns[1].told).toBe('New words.\n\nLeft waiting.');
});

test('a selection is kept for a retry whatever its file is called, and a mention is read afresh', async ({ box }) => {
  box.write('a.ts', 'before');
  const turns = await box.serve(() => DONE);
  const user = startAgent(box);
  const attachments = [{ kind: 'selection', label: '@modal.tsx:1-2', text: 'picked' }];
  await user.conversation.handle({ type: 'send', text: '@a.ts', attachments });
  box.write('a.ts', 'after');
  await user.conversation.handle({ type: 'send', text: '@a.ts', replaces: user.session().turn });
  expect(labels(user)).toEqual(['@modal.tsx:1-2', '@a.ts']);
  expect(turns[1].told).toMatch(/picked.*after/s);
});

test('the focus of /compact is in the request for the summary', async ({ box }) => {
  const summaries = vi.fn(() => ({ text: 'Summary.' }));
  await box.serve(() => DONE, { summaries });
  const user = startAgent(box);
  await user.send();
  await user.conversation.handle({ type: 'compact', focus: 'the API names' });
  expect(summaries.mock.calls[0][0].told).toMatch(/The user adds: the API names$/);
});

test('conversations are listed, searched, renamed without moving up, and deleted', async ({ box }) => {
  await box.serve(inOrder([{ text: 'A needle in the reply.' }]));
  const [older, newer] = [startAgent(box), startAgent(box)];
  await older.send('Older one.');
  await newer.send('Newer one.');
  await older.conversation.close();
  const { host } = newer.conversation;
  const titles = (search?: string) => listSessions(host, search).map(({ title }) => title);
  expect([titles(), titles('NEEDLE')]).toEqual([['Newer one.', 'Older one.'], ['Older one.']]);
  renameStored(host, older.session().id, 'Renamed');
  expect(titles()).toEqual(['Newer one.', 'Renamed']);
  deleteStored(host, older.session().id);
  expect(titles()).toEqual(['Newer one.']);
});

test('an export fences text that holds fences', async ({ box }) => {
  await box.serve(inOrder([write('a.md', '```')]));
  const user = startAgent(box);
  await user.send('Write it.');
  expect(toMarkdown(user.session())).toMatch(
    /^# Write it\.\n\n## You.*\n````json\n\{"path":"a.md","content":"```"\}\n````\n.*All done\.\n$/s,
  );
});

test('a message sent during the closing reply is delivered, though Continue was pressed twice', async ({ box }) => {
  const cut = { calls: [{ name: 'write_file', args: '{"path":"a.txt","content":"one two' }], finish: 'length' };
  let late: Promise<unknown> | undefined;
  async function sendLate() {
    late = user.send('One more thing.');
    await expect.poll(() => user.session().queued).toHaveLength(1);
  }
  const rest = call('continue_file', { path: 'a.txt', content: 'one two three' });
  const turns = await box.serve(inOrder([cut, rest, { ...DONE, onSent: sendLate }]));
  const user = startAgent(box);
  await user.send();
  await Promise.all([user.choose('continue'), user.choose('continue')]);
  await late;
  expect([turns[3]?.told, user.session().queued]).toEqual([expect.stringContaining('One more thing.'), []]);
});
