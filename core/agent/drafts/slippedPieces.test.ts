import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { call, DONE, inOrder, sampleFile } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';
import { anchorOf } from '../../salvage/anchor';

const FILE = sampleFile(3_000);
const AT = FILE.indexOf('speed_20 *') + 5;
const [DRAFT, REST] = [FILE.slice(0, AT), FILE.slice(AT)];

const cutWrite = (content: string) => ({
  calls: [{ name: 'write_file', args: JSON.stringify({ path: 'a.py', content }).slice(0, -2) }],
  finish: 'length',
});
const piece = (content: string) => call('continue_file', { path: 'a.py', content });
const write = (content: string) => call('write_file', { path: './a.py', content });
const obey = ({ anchor }) => piece(anchor + REST);
const accept = () => ({ choice: 'accept' });
const resuming = (box, settings = {}) =>
  startAgent(box, { settings: { onCutOff: 'continue', ...settings }, answer: accept });
const SEAM = expect.stringContaining(`Check line ${DRAFT.split('\n').length} of a.py`);

test('a doubtful seam needs its own approval, and the model is shown it', async ({ box }) => {
  const turns = await box.serve(inOrder([cutWrite(DRAFT), piece(REST)]));
  const user = resuming(box, { approve: 'edits' });
  await user.send();
  expect([user.asked[0].cautions, user.calls()[1].warning]).toEqual([[SEAM], undefined]);
  expect(turns[2].told).toContain(`${DRAFT.slice(-10)}⟦seam⟧${REST.slice(0, 10)}`);
});

test('with everything approved, a doubtful seam is written with a warning', async ({ box }) => {
  await box.serve(inOrder([cutWrite(DRAFT), piece(REST)]));
  expect((await box.run()).match(/^warning: .*/gm)).toEqual([SEAM]);
  box.expectFile('a.py', FILE);
});

test.for([
  ['the anchor alone', ({ anchor }) => piece(anchor), 'adds nothing'],
  ['a skipped line end', ({ anchor }) => piece(anchor + FILE.slice(FILE.indexOf('def drag_23'))), 'syntax error'],
  ['a placeholder', ({ anchor }) => piece(`${anchor}\n# ... rest of the code unchanged\n`), 'placeholder'],
  ['an echo of the result', ({ told }) => piece(told.slice(0, 90)), 'not text of the file'],
  ['a short write_file', write('other = 1\n'), 'with less'],
  ['a short cut write_file', cutWrite('other = 1\n'), 'with less'],
] as const)('after %s the draft is as it was, and the model is asked again', async ([, slip, told], { box }) => {
  const turns = await box.serve(inOrder([cutWrite(DRAFT), slip, obey]));
  const user = resuming(box);
  expect(await user.send()).toBe('finished');
  expect([turns[2].told, turns[2].anchor]).toEqual([expect.stringContaining(told), turns[1].anchor]);
  expect(user.calls().filter(({ warning }) => warning)).toEqual([]);
  box.expectFile('a.py', FILE);
});

test.for([
  [2, 3],
  [8, 6],
])(
  'a model that stays wrong is stopped: with %i resumes, after %i requests',
  async ([maxResumes, requests], { box }) => {
    const turns = await box.serve(inOrder([cutWrite(DRAFT)], () => piece('\n\ndef other(:\n')));
    const user = resuming(box, { maxResumes });
    expect([await user.send(), turns.length, box.list()]).toEqual(['cut', requests, []]);
    expect(user.session().drafts).toMatchObject([{ text: DRAFT, reason: expect.stringContaining('syntax error') }]);
  },
);

test('a model that twice says that nothing is left makes the draft doubtful', async ({ box }) => {
  const draft = FILE.slice(0, FILE.indexOf('def drag_20'));
  await box.serve(inOrder([cutWrite(draft), ({ anchor }) => piece(anchor), ({ anchor }) => piece(anchor)]));
  const user = resuming(box);
  await user.send();
  expect([box.read('a.py'), user.calls()[2].warning]).toEqual([draft, expect.stringContaining('Check line')]);
});

test('the rest as a fenced block of prose is a piece, cut or whole', async ({ box }) => {
  const fenced = (anchor: string) => `Here it is:\n\n\`\`\`python\n${FILE.slice(FILE.indexOf(anchor))}\`\`\`\n\nDone.`;
  const cutShort = ({ anchor }) => ({ text: fenced(anchor).slice(0, 600), finish: 'length' });
  const turns = await box.serve(inOrder([cutWrite(DRAFT), cutShort, ({ anchor }) => ({ text: fenced(anchor) })]));
  await resuming(box).send();
  expect(FILE.indexOf(turns[2].anchor)).toBeGreaterThan(AT);
  box.expectFile('a.py', FILE);
});

test('prose that only quotes the anchor, or that follows another message, writes nothing', async ({ box }) => {
  const quote = ({ anchor }) => ({ text: `I stopped at:\n\`\`\`\n${anchor}\n\`\`\`\nShall I go on?` });
  await box.serve(inOrder([cutWrite(DRAFT), quote, { text: `It would be:\n\`\`\`\n${FILE}\`\`\`` }]));
  const user = resuming(box);
  await user.send();
  await user.send('Only show me.');
  expect([box.list(), user.calls().length]).toEqual([[], 1]);
});

test('once the user has spoken, a write is a new file, guarded against the draft that it replaces', async ({ box }) => {
  await box.serve(inOrder([cutWrite(DRAFT), write('import os\n# ... existing code ...\n'), write('other = 1\n')]));
  const user = startAgent(box, { settings: { approve: 'edits' }, answer: accept });
  await user.send();
  await user.send('Start over.');
  expect(user.calls()[1].result.text).toContain('placeholder');
  expect(user.asked[0].cautions).toEqual([expect.stringContaining('replaces a draft')]);
  expect([box.read('a.py'), user.calls()[2].replacedDraft]).toEqual(['other = 1\n', DRAFT]);
});

test('a new write that is cut short waits beside the longer draft', async ({ box }) => {
  await box.serve(inOrder([cutWrite(DRAFT), cutWrite('other = '), DONE]));
  const user = startAgent(box);
  await user.send();
  await user.send('Start over.');
  expect(user.session().drafts.map(({ text }) => text)).toEqual([DRAFT, 'other = ']);
});

test('a cut write with an argument that the tool lacks makes no draft', async ({ box }) => {
  const args = '{"path":"a.py","append":true,"content":"x = ';
  const turns = await box.serve(inOrder([{ calls: [{ name: 'write_file', args }], finish: 'length' }]));
  const user = resuming(box);
  await user.send();
  expect([user.session().drafts, turns[1].told]).toEqual([[], expect.stringContaining('"append"')]);
});

test('rewinding the message that finished a draft takes the file away, and brings the draft back', async ({ box }) => {
  await box.serve(inOrder([cutWrite(DRAFT), obey]));
  const user = startAgent(box);
  await user.send();
  await user.send('Finish it.');
  box.expectFile('a.py', FILE);
  await user.conversation.handle({ type: 'rewind', messageId: user.session().turn, files: true });
  expect([box.list(), user.session().drafts.map(({ text }) => text)]).toEqual([[], [DRAFT]]);
});

test.for(['keep', 'discard'] as const)('after %s, a write_file of only the rest is doubted', async (type, { box }) => {
  box.write('a.py', 'old = 1\n');
  const read = call('read_file', { path: 'a.py' });
  await box.serve(inOrder([read, cutWrite(DRAFT), write(anchorOf(DRAFT) + REST)]));
  const user = startAgent(box, { settings: { approve: 'edits' }, answer: accept });
  await user.send();
  await user.choose(type);
  await user.send();
  expect(user.asked.at(-1).cautions).toEqual([expect.stringContaining('Check line 1 of a.py')]);
});

test('the rest of a cut edit is no file, even while a cut write of that file waits', async ({ box }) => {
  box.write('a.py', 'TODO\n');
  const edit = JSON.stringify({ path: 'a.py', edits: [{ old_text: 'TODO\n', new_text: DRAFT }] }).slice(0, -4);
  const cutEdit = { calls: [{ name: 'edit_file', args: edit }], finish: 'length' };
  const rest = cutWrite(anchorOf(DRAFT) + REST);
  await box.serve(inOrder([call('read_file', { path: 'a.py' }), cutWrite('other = 1\n'), cutEdit, rest]));
  const user = startAgent(box);
  await user.send();
  await user.send();
  await user.choose('continue');
  expect(user.session().drafts).toMatchObject([{ text: 'other = 1\n' }, { text: DRAFT, slip: 'wrongTool' }]);
});

test('nor does any other text replace the file then, where the rest of the edit was asked for', async ({ box }) => {
  box.write('a.py', 'TODO\n');
  const edit = JSON.stringify({ path: 'a.py', edits: [{ old_text: 'TODO\n', new_text: DRAFT }] }).slice(0, -4);
  const cutEdit = { calls: [{ name: 'edit_file', args: edit }], finish: 'length' };
  await box.serve(inOrder([call('read_file', { path: 'a.py' }), cutWrite('other = 1\n'), cutEdit, write('')]));
  const user = startAgent(box, { answer: accept });
  await user.send();
  await user.send();
  await user.choose('continue');
  box.expectFile('a.py', 'TODO\n');
});
