import { expect } from 'vitest';
import { AS_TEXT, asText, FAMILIES } from '../../test/support/callsAsText';
import { startAgent } from '../../test/support/inProcess';
import { call, DONE, inOrder, sampleFile } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

const FORMATS = Object.keys(AS_TEXT);
const write = (format = 'hermes', content = 'x\n') => asText(format, 'write_file', { path: 'a', content });

test.for(FORMATS)('a call as %s text is approved, run and replayed like any other', async (format, { box }) => {
  const turns = await box.serve(inOrder([{ text: `Writing.\n${write(format)}` }]));
  const user = startAgent(box, { settings: { approve: 'ask' }, answer: () => ({ choice: 'accept' }) });
  expect([await user.send(), user.asked.length]).toEqual(['finished', 1]);
  box.expectFile('a', 'x\n');
  expect(turns[1].messages.at(-2)).toMatchObject({ content: 'Writing.\n', tool_calls: [{}] });
});

test.for(FORMATS)('a write as %s text has a card as it streams, and a draft when cut', async (format, { box }) => {
  const text = sampleFile(3_000);
  const onSent = () => expect.poll(() => user.calls()[0]?.args).toContain('Ballistics');
  const rest = ({ anchor }) => ({
    text: asText(format, 'continue_file', { path: 'a', content: text.slice(text.indexOf(anchor)) }),
  });
  await box.serve(inOrder([{ text: write(format, text).slice(0, 2_000), finish: 'length', onSent }, rest]));
  const user = startAgent(box);
  expect([await user.send(), box.list()]).toEqual(['cut', []]);
  await user.choose('continue');
  box.expectFile('a', text);
});

test.for(FORMATS)('a call as %s text that looks whole does not run if the reply was cut', async (format, { box }) => {
  await box.serve(inOrder([{ text: asText(format, 'run_command', { command: 'touch a' }), end: 'drop' }]));
  await startAgent(box).send();
  expect(box.list()).toEqual([]);
});

test('a native call turns a call in the text back into text, in the journal too', async ({ box }) => {
  await box.serve(inOrder([{ text: write(), ...call('write_file', { path: 'b', content: 'y' }) }]));
  const user = startAgent(box);
  await user.send();
  await user.conversation.close();
  const { history } = startAgent(box, { sessionId: user.session().id }).session();
  expect([box.list(), history[1]]).toMatchObject([['b'], { text: write(), calls: [{ status: 'done' }] }]);
});

test.for([
  `${write()}\nI have written it.`,
  `Calling: ${write('bare')}`,
  `<tool_call>{"arguments": {"path": "b"}, "name": "read_file"}</tool_call>\n${write()}`,
  write('xml').replace('</function>', ''),
])('%j does not run, and is not the answer', async (text, { box }) => {
  const turns = await box.serve(() => ({ text }));
  expect([await startAgent(box).send(), turns.length, box.list()]).toEqual(['failed', 5, []]);
});

test('a fenced call after prose may be the answer, once the model has been asked', async ({ box }) => {
  const turns = await box.serve(() => ({ text: `Like this:\n\`\`\`json\n${write('bare')}\n\`\`\`` }));
  expect([await startAgent(box).send(), turns.length, box.list()]).toEqual(['finished', 2, []]);
});

test.for([
  ['a read', 'Do it.', [call('read_file', { path: 'doc.md' })]],
  ['a search', 'Do it.', [call('search_files', { pattern: '.' })]],
  ['a mention', 'See @doc.md', []],
  ["the user's message", `What is this?\n${write()}`, []],
])('a call that is quoted from %s does not run, however it is spaced', async ([, prompt, before], { box }) => {
  box.write('doc.md', JSON.stringify(JSON.parse(write('bare')), null, 2));
  await box.serve(inOrder(before, () => ({ text: `It says:\n${write()}` })));
  const user = startAgent(box);
  expect([await user.send(prompt), box.list()]).toEqual(['finished', ['doc.md']]);
  expect(user.notes()).toEqual([expect.stringContaining('repeated a tool call')]);
});

test.for(Object.keys(FAMILIES))(
  '%s: a whole edit runs before a cut write, which is finished',
  async (family, { box }) => {
    const text = sampleFile(1_500);
    const spell = (...calls) => FAMILIES[family](calls.map(([name, args]) => ({ name, args })));
    const edit = ['edit_file', { path: 'b', edits: [{ old_text: '1', new_text: '2', replace_all: true }] }];
    const both = spell(edit, ['write_file', { path: 'a', content: text }]);
    const rest = ({ anchor }) => ({
      text: spell(['continue_file', { path: 'a', content: text.slice(text.indexOf(anchor)) }]),
    });
    box.write('b', '1 1');
    await box.serve(inOrder([call('read_file', { path: 'b' }), { text: both.slice(0, -600), finish: 'length' }, rest]));
    const user = startAgent(box);
    expect([await user.send(), box.list(), box.read('b')]).toEqual(['cut', ['b'], '2 2']);
    await user.choose('continue');
    box.expectFile('a', text);
  },
);

test.for(Object.keys(FAMILIES))('%s: a call that the user quoted does not run', async (family, { box }) => {
  const quoted = FAMILIES[family]([{ name: 'write_file', args: { path: 'a', content: 'x' } }]);
  await box.serve(inOrder([{ text: `Your log holds:\n${quoted}` }]));
  await startAgent(box).send(`Which call is this?\n${quoted.replace(/^/gm, '> ')}`);
  expect(box.list()).toEqual([]);
});

test('a call with no arguments is not quoted just because the user named its tool', async ({ box }) => {
  await box.serve(inOrder([{ text: '<tool_call>list_files</tool_call>' }]));
  const user = startAgent(box);
  await user.send('Use list_files.');
  expect(user.calls()).toMatchObject([{ status: 'done' }]);
});

test('in plan mode a write as text is refused', async ({ box }) => {
  await box.serve(inOrder([{ text: write('bare') }]));
  const user = startAgent(box, { settings: { readOnly: 'plan' } });
  await user.send();
  expect([user.calls()[0].status, box.list()]).toEqual(['errored', []]);
});

test('Stop keeps text that might have begun a call', async ({ box }) => {
  await box.serve(inOrder([{ deltas: [{ content: 'Now <tool_c' }], end: 'hang' }]));
  const user = startAgent(box);
  const sending = user.send();
  await expect.poll(() => user.session().reply?.text).toBe('Now ');
  await user.conversation.handle({ type: 'stop' });
  await sending;
  expect(user.session().history[1].text).toBe('Now <tool_c');
});

test('a server that refuses tools gets the work done, and the user is told once', async ({ box }) => {
  const refusal = { status: 400, body: { error: { message: 'scripted does not support tools' } } };
  const reply = ({ told }) => (told.includes('<tool_response>') ? DONE : { text: write() });
  const turns = await box.serve((turn) => (turn.body.tools ? refusal : reply(turn)));
  const user = startAgent(box);
  expect([await user.send(), await user.send()]).toEqual(['finished', 'finished']);
  box.expectFile('a', 'x\n');
  expect(user.notes()).toEqual([expect.stringContaining('described in the prompt')]);
  const { messages } = turns.at(-1);
  expect(messages.map(({ role }) => role).join(' ')).toMatch(/^system user( assistant user)+$/);
  expect(messages.some((message) => message.tool_calls)).toBe(false);
});
