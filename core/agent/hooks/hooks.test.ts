import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { call, DONE, inOrder, once, sampleFile, writer } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';

const write = (path, content = 'x\n') => call('write_file', { path, content });
const printing = (answer) => `echo '${JSON.stringify(answer)}'`;
const deciding = (permissionDecision) => printing({ hookSpecificOutput: { permissionDecision } });
const sent = (turns) => JSON.stringify(turns.at(-1).body.messages);
const allowHooks = ({ kind }) => ({ choice: kind === 'hooks' ? 'always' : 'reject' });

function setHook(box, event, command, { matcher, timeout } = {}) {
  const hooks = { [event]: [{ matcher, hooks: [{ type: 'command', command, timeout }] }] };
  box.write('.claude/settings.json', JSON.stringify({ hooks }));
}

async function turn(box, replies, options?) {
  const turns = await box.serve(inOrder(replies));
  const agent = startAgent(box, { answer: allowHooks, ...options });
  await agent.send();
  return { agent, turns };
}

test('a hook does not run without consent, which lapses when its script changes', async ({ box }) => {
  box.write('check.sh', 'echo ran >> log\n');
  setHook(box, 'Stop', 'sh "$CLAUDE_PROJECT_DIR"/check.sh');
  const asked = async (options?) => (await turn(box, [], options)).agent.requests.length;
  expect([await asked({ answer: undefined }), box.list().includes('log')]).toEqual([1, false]);
  expect([await asked(), await asked()]).toEqual([1, 0]);
  box.write('check.sh', 'echo changed >> log\n');
  expect(await asked({ answer: undefined })).toBe(1);
  box.expectFile('log', 'ran\nran\n');
});

test.for([
  ['exit code 2', 'echo Not there. >&2; exit 2'],
  ['JSON', printing({ hookSpecificOutput: { permissionDecision: 'deny', permissionDecisionReason: 'Not there.' } })],
])('a hook blocks the calls that it matches, by %s', async ([, command], { box }) => {
  setHook(box, 'PreToolUse', command, { matcher: 'Write|Edit' });
  const { agent, turns } = await turn(box, [write('a'), call('list_files', {})]);
  expect(agent.calls().map(({ status }) => status)).toEqual(['errored', 'done']);
  expect([box.list().includes('a'), sent(turns), agent.notes()]).toEqual([
    false,
    expect.stringContaining('Not there.'),
    [expect.stringContaining('objected: Not there.')],
  ]);
});

test('"allow" stands in for an ordinary approval only, and "ask" asks in any mode', async ({ box }) => {
  setHook(box, 'PreToolUse', deciding('allow'));
  const { agent } = await turn(box, [write('a'), write('.vscode/tasks.json')], { settings: { approve: 'ask' } });
  expect([agent.asked.length, agent.calls()[0].status]).toEqual([1, 'done']);
  setHook(box, 'PreToolUse', deciding('ask'));
  expect((await turn(box, [write('b')])).agent.asked).toHaveLength(1);
});

test("what a hook changes is told to the model, and undone with the turn's own changes", async ({ box }) => {
  box.write('a', 'old\n');
  setHook(box, 'PostToolUse', 'echo formatted >> a; echo made > b', { matcher: 'Edit' });
  const edit = call('edit_file', { path: 'a', edits: [{ old_text: 'old', new_text: 'new' }] });
  const { agent, turns } = await turn(box, [edit]);
  box.expectFile('a', 'new\nformatted\n');
  expect(sent(turns)).toContain('A hook has changed a, b.');
  await agent.undoAll();
  box.expectFile('a', 'old\n');
  expect(box.list()).not.toContain('b');
});

test('a hook never sees a cut call', async ({ box }) => {
  setHook(box, 'PreToolUse', 'cat > seen');
  await box.serve(writer('a.py', sampleFile(3_000), { room: once(2_000) }));
  const agent = startAgent(box, { answer: (request) => (request.kind === 'hooks' ? allowHooks(request) : undefined) });
  await agent.send();
  expect(box.list()).not.toContain('seen');
  await agent.choose('continue');
  expect(JSON.parse(box.read('seen'))).toMatchObject({
    hook_event_name: 'PreToolUse',
    tool_name: 'Write',
    tool_input: { file_path: expect.stringMatching(/^\/.*\/a\.py$/) },
  });
});

test('a blocked message never reaches the model, and what a hook prints does', async ({ box }) => {
  setHook(box, 'UserPromptSubmit', 'grep -q task && exit 2; echo It is Tuesday.');
  const { agent, turns } = await turn(box, []);
  expect(turns).toEqual([]);
  await agent.send('Hello.');
  expect(sent(turns)).toContain('It is Tuesday.');
  expect(sent(turns)).not.toContain('Do the task.');
});

test('a Stop hook sends the model back, but not for ever', async ({ box }) => {
  setHook(box, 'Stop', 'echo The tests fail. >&2; exit 2');
  const { agent, turns } = await turn(box, [DONE]);
  expect([turns.length, sent(turns), agent.notes().at(-1)]).toEqual([
    6,
    expect.stringContaining('The tests fail.'),
    expect.stringContaining('5 times'),
  ]);
});

test.for([
  ['hangs', 'sleep 600', /did not finish in 0.2 s/],
  ['fails', 'echo broken >&2; exit 1', /exit code 1. broken/],
])('a hook that %s is named, and the turn goes on', async ([, command, said], { box }) => {
  setHook(box, 'PreToolUse', command, { timeout: command.startsWith('sleep') ? 0.2 : undefined });
  const { agent } = await turn(box, [write('a')]);
  expect(agent.notes()).toEqual([expect.stringMatching(said)]);
  box.expectFile('a', 'x\n');
});

test('a mistake in the settings is named with its place', async ({ box }) => {
  box.write('.claude/settings.json', '{\n  "hooks" {}\n}');
  expect((await turn(box, [])).agent.notes()).toEqual([expect.stringMatching(/settings.json do not run: .*line 2/)]);
});
