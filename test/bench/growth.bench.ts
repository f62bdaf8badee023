// How costs grow with the size of a file, of a turn and of the list of conversations.
import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { journalFile } from '../../core/journal/places';
import { call, DONE } from '../support/replies';
import { Sandbox, test } from '../support/sandbox';
import { calling, holdfastCommand, holdfastRun, measure, measureIn, serving } from './support/command';
import { storeConversation } from './support/conversations';
import { figure, inTurn, ratio, report } from './support/figures';
import { MB } from './support/streams';

const FIVE_LINES = calling('read_file', { path: 'a.csv', limit: 5 });
const table = (megabytes, ending = '\n') =>
  `id,v${ending}${`1,0${ending}`.repeat((megabytes * MB) / (3 + ending.length))}`;
const edit = (old_text, new_text) => calling('edit_file', { path: 'a.csv', edits: [{ old_text, new_text }] });
const memory = (name, limit, { mb, ms }) => ({ name, limit, value: mb, unit: 'MB', detail: `in ${figure(ms)} ms` });

function editTable(text) {
  serving([FIVE_LINES, edit('id,v', 'id,w')]);
  return measure(holdfastRun(), {
    prepare: (box) => box.write('a.csv', text),
    check: (box) => assert.ok(box.read('a.csv') === text.replace('id,v', 'id,w'), 'the edit is wrong'),
  });
}

test('growth: memory for large files', async ({ task }) => {
  serving([FIVE_LINES]);
  const read = await measure(holdfastRun(), {
    prepare: (box) => box.write('a.csv', table(120)),
    check: (_, __, status) => assert.match(status, /Lines 1–5 of 30000001/),
  });
  report(
    task,
    memory('Memory: reading 5 lines of a 120 MB file', 150, read),
    memory('Memory: a one-word edit of 12 MB of short lines', 300, await editTable(table(12))),
    memory('Memory: the same at the 128 MB limit, with CRLF', 2_000, await editTable(table(134, '\r\n'))),
  );
});

test('growth: steps in a turn', async ({ task }) => {
  const turnOf = (steps) => () => {
    serving(Array.from({ length: steps }, (_, n) => edit(`step ${n};`, `step ${n + 1};`)));
    return measure(holdfastRun(), {
      prepare: (box) => box.write('a.csv', 'step 0;\n'),
      check: (box) => box.expectFile('a.csv', `step ${steps};\n`),
    });
  };
  // A single short turn would catch the machine at one moment, where a long one averages over many.
  async function fiveShort() {
    let ms = 0;
    for (let run = 0; run < 5; run++) ms += (await turnOf(100)()).ms / 5;
    return { ms };
  }
  const [long, short] = await inTurn(7, turnOf(1_000), fiveShort);
  report(task, ratio('1,000 edit steps in a turn, against 100', 12, long.ms, short.ms, 'ms'));
});

test('growth: the list of conversations', async ({ task, onTestFinished }) => {
  function listOf(count) {
    const box = new Sandbox();
    onTestFinished(() => box.dispose());
    const fileOf = (id) => journalFile({ home: box.home, roots: [box.workspace] }, id);
    const first = storeConversation(box.home, box.workspace, 20);
    for (let n = 1; n < count; n++) copyFileSync(fileOf(first), fileOf(`copy${n}`));
    const listsAll = (_, output) => assert.equal(output.trim().split('\n').length, count);
    return () => measureIn(box, holdfastCommand('sessions', '--json'), listsAll);
  }
  const [many, few] = [listOf(1_000), listOf(100)];
  const first = await many();
  const [long, short] = await inTurn(31, many, few);
  const row = ratio('Listing 1,000 conversations, against 100', 2, long.ms, short.ms, 'ms');
  report(task, { ...row, detail: `${row.detail}; ${figure(first.ms)} ms without the index` });
});

test('growth: the prompt cache over 50 steps', async ({ box, task }) => {
  const work = [
    (n) => call('write_file', { path: `f${n}.js`, content: `exports.n = ${n};\n` }),
    (n) => call('read_file', { path: `f${n - 1}.js` }),
    (n) => call('run_command', { command: `echo ${n}` }),
    (n) => call('update_tasks', { tasks: [{ text: `Step ${n}`, status: 'doing' }] }),
    () => DONE,
  ];
  const turns = await box.serve(({ index }) => ({ reasoning: `Step ${index}.`, ...work[index % work.length](index) }));
  box.bin = holdfastCommand()[0];
  // Ten runs, so that new messages, a changed project and restarts are part of it.
  for (let run = 0; run < 10; run++) await box.run({ last: run > 0 || undefined });
  const texts = turns.map(({ body, messages }) => [body.tools, ...messages].map((part) => JSON.stringify(part)).join());
  const broken = texts.filter((text, index) => index > 0 && !text.startsWith(texts[index - 1])).length;
  const name = 'Requests that do not begin with all of the one before';
  report(task, { name, value: broken, unit: 'requests', limit: 0, detail: `of ${texts.length}` });
});
