// What the user does with a draft besides continuing it, and how each choice is taken back.
import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { call, DONE, inOrder, sampleFile } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';
import { keptFiles, markKept } from '../../journal/keptFiles';
import { suggestedPlace } from './choices';

const FILE = sampleFile(3_000);
const AT = FILE.indexOf('speed_10 *') + 5;
const [DRAFT, REST] = [FILE.slice(0, AT), FILE.slice(AT)];

const cut = (name: string, args: object, closing = '"}') => ({
  calls: [{ name, args: JSON.stringify(args).slice(0, -closing.length) }],
  finish: 'length',
});
const cutWrite = (path = 'a.py') => cut('write_file', { path, content: DRAFT });
const read = call('read_file', { path: 'a.py' });
const restAfter = (anchor: string) => FILE.slice(FILE.indexOf(anchor));
const rest = ({ anchor }) => call('continue_file', { path: 'a.py', content: restAfter(anchor) });
const cutAgain = ({ anchor }) => cut('continue_file', { path: 'a.py', content: restAfter(anchor).slice(0, 700) });
const continueKept = (user, file: string) => user.conversation.handle({ type: 'continueKept', file });
const texts = (user) => user.session().drafts.map(({ text }) => text);

async function keptRewrite(box, replies = [rest]) {
  box.write('a.py', 'old = 1\n');
  const turns = await box.serve(inOrder([read, cutWrite(), ...replies]));
  const user = startAgent(box);
  await user.send();
  await user.choose('keep');
  return { user, turns, side: box.path('a.partial.py') };
}

async function expectFinished(box, user, text = FILE) {
  expect([box.list(), await keptFiles(user.conversation.host), texts(user)]).toEqual([['a.py'], [], []]);
  box.expectFile('a.py', text);
}

test('a kept rewrite is finished in the file that was meant, once however often it is asked for', async ({ box }) => {
  const { user, turns, side } = await keptRewrite(box);
  await Promise.all([continueKept(user, side), continueKept(user, side)]);
  await continueKept(user, side);
  await expectFinished(box, user);
  expect(turns).toHaveLength(4);
});

test('undoing that write brings back the old file, and the text as a draft', async ({ box }) => {
  const { user, side } = await keptRewrite(box);
  await continueKept(user, side);
  await user.conversation.handle({ type: 'undo', changeIds: user.session().changes.map(({ id }) => id) });
  expect([box.list(), box.read('a.py'), texts(user)]).toEqual([['a.py'], 'old = 1\n', [DRAFT]]);
});

test('the meant file is known after its conversation is gone', async ({ box }) => {
  const { side } = await keptRewrite(box, [read, () => call('continue_file', { path: 'a.py', content: FILE })]);
  const other = startAgent(box);
  await continueKept(other, side);
  await expectFinished(box, other);
});

test('a mark that does not name the meant file is completed from the conversation', async ({ box }) => {
  const { user, side } = await keptRewrite(box);
  await markKept(user.conversation.host, { file: side, sessionId: user.session().id });
  await continueKept(user, side);
  await expectFinished(box, user);
});

test.for([
  ['a line of their own', `# mine\n${DRAFT}`, `# mine\n${FILE}`],
  ["their editor's final line break", `${DRAFT}\n`, FILE],
])('a kept file is finished from what the user left in it: %s', async ([, left, finished], { box }) => {
  const { user, side } = await keptRewrite(box);
  box.write('a.partial.py', left);
  await continueKept(user, side);
  await expectFinished(box, user, finished);
});

test('a side file that changes while the draft is finished stays, and the user is told', async ({ box }) => {
  const meddle = (turn) => {
    box.write('a.partial.py', 'mine');
    return rest(turn);
  };
  const { user, side } = await keptRewrite(box, [meddle]);
  await continueKept(user, side);
  expect([box.read('a.py'), box.read('a.partial.py')]).toEqual([FILE, 'mine']);
  expect(user.notes()).toContainEqual(expect.stringContaining('was not removed'));
});

test('a second Continue writing goes on from the draft that has grown, not from the file', async ({ box }) => {
  const { user, turns, side } = await keptRewrite(box, [cutAgain, rest]);
  await continueKept(user, side);
  await continueKept(user, side);
  expect(FILE.indexOf(turns[3].anchor)).toBeGreaterThan(AT);
  await expectFinished(box, user);
});

test('a new file that is kept twice is finished under its own name', async ({ box }) => {
  await box.serve(inOrder([cutWrite(), cutAgain, rest]));
  const user = startAgent(box);
  await user.send();
  await user.choose('keep');
  await continueKept(user, box.path('a.py'));
  await user.choose('keep');
  await continueKept(user, box.path('a.partial.py'));
  await expectFinished(box, user);
});

test('a kept edit reaches the file, with the edits that had arrived whole', async ({ box }) => {
  box.write('a.py', 'A = 1\nTODO\n');
  const edits = [
    { old_text: 'A = 1', new_text: 'A = 2' },
    { old_text: 'TODO\n', new_text: DRAFT },
  ];
  await box.serve(inOrder([read, cut('edit_file', { path: 'a.py', edits }, '"}]}'), rest]));
  const user = startAgent(box);
  await user.send();
  await user.choose('keep');
  await continueKept(user, box.path('a.partial.py'));
  await expectFinished(box, user, `A = 2\n${FILE}`);
});

test('a kept edit that the model sends again, whole, leaves no side file', async ({ box }) => {
  box.write('a.py', 'TODO\n');
  const edit = (text) => ({ path: 'a.py', edits: [{ old_text: 'TODO\n', new_text: text }] });
  await box.serve(inOrder([read, cut('edit_file', edit(DRAFT), '"}]}'), call('edit_file', edit(FILE))]));
  const user = startAgent(box);
  await user.send();
  await user.choose('keep');
  await continueKept(user, box.path('a.partial.py'));
  await expectFinished(box, user);
});

test('a cut edit still replaces every place that it was to, also after a restart', async ({ box }) => {
  box.write('a.py', 'TODO\nTODO\n');
  const edits = [{ old_text: 'TODO\n', replace_all: true, new_text: DRAFT }];
  await box.serve(inOrder([read, cut('edit_file', { path: 'a.py', edits }, '"}]}'), rest]));
  const first = startAgent(box);
  await first.send();
  await first.conversation.close();
  const user = startAgent(box, { sessionId: first.session().id });
  await user.choose('continue');
  await expectFinished(box, user, FILE + FILE);
});

test('a Discard is taken back once, also after a restart, and the model is told', async ({ box }) => {
  const turns = await box.serve(inOrder([cutWrite(), rest]));
  const first = startAgent(box);
  await first.send();
  const [{ id: draftId }] = first.session().drafts;
  await first.choose('discard');
  await first.conversation.close();

  const user = startAgent(box, { sessionId: first.session().id });
  for (const _click of [1, 2]) await user.conversation.handle({ type: 'undoDiscard', draftId });
  expect([texts(user), user.notes().length]).toEqual([[DRAFT], 2]);
  await user.choose('continue');
  expect(turns[1].told).toContain('held again');
  await user.conversation.handle({ type: 'undoDiscard', draftId });
  await expectFinished(box, user);
});

test('stepping reaches every draft', async ({ box }) => {
  await box.serve(inOrder(['a.py', 'b.py', 'c.py'].map(cutWrite)));
  const user = startAgent(box);
  for (const text of ['One.', 'Two.', 'Three.']) await user.send(text);
  const shown = [];
  for (const _click of [1, 2, 3]) {
    const [{ id }] = user.session().drafts;
    await user.conversation.handle({ type: 'showDraft', draftId: id });
    shown.push(user.session().drafts.at(-1).path);
  }
  expect(shown).toEqual(['a.py', 'b.py', 'c.py']);
});

test.for([
  ['proved', rest, []],
  ['doubtful', call('continue_file', { path: 'a.py', content: REST }), [expect.stringContaining('Check line')]],
] as const)(
  'Stop at a %s resume keeps its text, to approve later without the model',
  async ([, piece, cautions], { box }) => {
    const turns = await box.serve(inOrder([cutWrite(), piece, DONE]));
    const answers = [() => ({ type: 'stop' }), () => ({ choice: 'accept' })];
    const user = startAgent(box, { settings: { approve: 'ask', maxResumes: 1 }, answer: (id) => answers.shift()(id) });
    await user.send();
    expect(await user.choose('continue')).toBe('stopped');
    expect(user.session().drafts).toMatchObject([
      { text: FILE, whole: true, reason: expect.stringContaining('stopped') },
    ]);
    expect(await user.choose('continue')).toBe('finished');
    expect([turns.length, turns[2].told, user.asked[1].cautions]).toEqual([
      3,
      expect.stringMatching(/^Created/),
      cautions,
    ]);
    await expectFinished(box, user);
  },
);

test('a write that awaited approval at a crash is a whole draft', async ({ box }) => {
  const turns = await box.serve(inOrder([call('write_file', { path: 'a.py', content: FILE })]));
  const first = startAgent(box, { settings: { approve: 'ask' }, answer: () => ({ type: 'withdraw', messageId: '' }) });
  void first.send();
  await expect.poll(() => first.asked.length).toBe(1);
  first.conversation.store.close();

  const user = startAgent(box, { sessionId: first.session().id });
  await user.conversation.recover();
  expect(user.session().drafts).toMatchObject([{ text: FILE, whole: true }]);
  await user.choose('continue');
  expect(turns).toHaveLength(2);
  await expectFinished(box, user);
});

test('a whole write that failed is saved elsewhere, and not marked as unfinished', async ({ box }) => {
  box.write('taken', 'a file, not a folder');
  await box.serve(inOrder([call('write_file', { path: 'taken/a.py', content: FILE })]));
  const user = startAgent(box);
  await user.send();
  await user.conversation.handle({ type: 'saveText', source: { callId: user.calls()[0].id }, file: box.path('b.py') });
  expect([box.read('b.py'), await keptFiles(user.conversation.host)]).toEqual([FILE, []]);
});

test('what the user saved while a rewrite streamed is not replaced unasked', async ({ box }) => {
  box.write('a.py', 'old = 1\n');
  const saving = { ...cutWrite(), onSent: () => box.write('a.py', 'old = 1\nmine = 2\n') };
  const finish = call('continue_file', { path: 'a.py', content: FILE });
  await box.serve(inOrder([read, saving, read, finish]));
  const user = startAgent(box, { settings: { approve: 'edits' } });
  await user.send();
  await user.send('Finish it.');
  expect(user.asked[0].cautions).toEqual([expect.stringContaining('replaces those changes')]);
  await user.choose('continue');
  expect(user.session().drafts[0].reason).toContain('has changed since this draft was made');
  box.expectFile('a.py', 'old = 1\nmine = 2\n');
});

test('Keep names a doubtful seam that Stop left unseen', async ({ box }) => {
  await box.serve(inOrder([cutWrite(), call('continue_file', { path: 'a.py', content: REST })]));
  const user = startAgent(box, {
    settings: { approve: 'ask', onCutOff: 'continue' },
    answer: () => ({ type: 'stop' }),
  });
  await user.send();
  await user.choose('keep');
  const forUser = expect.stringContaining(`Check line ${DRAFT.split('\n').length} of a.py`);
  expect([user.session().history.at(-1), box.read('a.py')]).toMatchObject([{ tone: 'warning', forUser }, FILE]);
});

test('a cut write with an unclear backslash makes a draft with a doubt at that place', async ({ box }) => {
  const args = String.raw`{"path":"a.ini","content":"[app]\ndir=C:\new\data`;
  await box.serve(inOrder([{ calls: [{ name: 'write_file', args }], finish: 'length' }]));
  const user = startAgent(box);
  await user.send();
  expect(user.session().drafts.map(({ text, seams }) => text.slice(seams[0]))).toEqual([String.raw`\data`]);
});

test('Save as on a cut edit gives a copy with its earlier edits, at a free name', async ({ box }) => {
  box.write('a.py', 'a = 1\nb = 1\nc = 1\n');
  const edits = [
    { old_text: 'a = 1', new_text: 'a = 2' },
    { old_text: 'b = 1', new_text: 'b = comp' },
  ];
  await box.serve(inOrder([cut('edit_file', { path: 'a.py', edits }, '"}]}')]));
  const user = startAgent(box);
  await user.send();
  const [draft] = user.session().drafts;
  const file = await suggestedPlace(user.conversation, { draftId: draft.id });
  await user.conversation.handle({ type: 'saveText', source: { draftId: draft.id }, file });
  box.expectFile('a.partial.py', 'a = 2\nb = comp\nc = 1\n');
  expect(user.session().drafts).toEqual([draft]);
});

test('Save as on a rewrite suggests a name that it then takes', async ({ box }) => {
  box.write('a.py', 'old = 1\n');
  await box.serve(inOrder([read, cutWrite()]));
  const user = startAgent(box);
  await user.send();
  const [draft] = user.session().drafts;
  const file = await suggestedPlace(user.conversation, { draftId: draft.id });
  await user.conversation.handle({ type: 'saveText', source: { draftId: draft.id }, file });
  expect([box.read('a.py'), box.read('a.partial.py')]).toEqual(['old = 1\n', DRAFT]);
});

test.for([
  ['prose', () => ({ text: 'Let me look again. '.repeat(200), finish: 'length' })],
  [
    'a write',
    ({ anchor }) =>
      cut(anchor ? 'continue_file' : 'write_file', { path: 'a.py', content: (anchor ?? '') + 'x = 100\n'.repeat(200) }),
  ],
] as const)('%s that only repeats itself is resumed three times', async ([, script], { box }) => {
  const turns = await box.serve(script);
  const user = startAgent(box, { settings: { onCutOff: 'continue' } });
  expect([await user.send(), turns.length]).toEqual(['cut', 4]);
  expect(user.notes().at(-1)).toContain('only repeats itself');
});
