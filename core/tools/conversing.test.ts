// The tools that turn to the conversation itself: a question for the user, and a search of what has been said.
import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, DONE, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

const question = call('ask_user', { question: 'Which database?', options: ['SQLite', 'Postgres'] });

test.for([
  ['an option', { choice: 'option1' }, 'The user answered: Postgres'],
  ['typed words', { choice: 'reject', text: 'Neither' }, 'The user answered: Neither'],
  ['no choice', { choice: 'reject' }, 'Decide for yourself'],
])('a question is answered with %s', async ([, answer, told], { box }) => {
  await box.serve(inOrder([question]));
  const agent = startAgent(box, { answer: () => answer });
  await agent.send();
  expect(agent.requests).toMatchObject([{ kind: 'question', title: 'Which database?' }]);
  expect(agent.calls()[0].result.text).toContain(told);
});

test('Stop withdraws a question', async ({ box }) => {
  const turns = await box.serve(inOrder([question]));
  const agent = startAgent(box, { answer: () => ({ type: 'stop' }) });
  expect([await agent.send(), agent.session().requests ?? [], turns.length]).toEqual(['stopped', [], 1]);
});

test('recall finds what a summary has dropped', async ({ box }) => {
  box.write('ports.txt', `${'filler\n'.repeat(900)}The staging port is 7431.\n`);
  const read = call('read_file', { path: 'ports.txt' });
  const turns = await box.serve(inOrder([read, DONE, call('recall', { query: 'staging PORT' })]));
  const agent = startAgent(box);
  await agent.send();
  await agent.conversation.handle({ type: 'compact' });
  await agent.send('Which port was it?');
  expect(JSON.stringify(turns[2].body)).not.toContain('7431');
  expect(agent.calls().at(-1).result.text).toMatch(/read_file ports.txt.*7431/s);
});
