import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { png } from '../../test/support/png';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

const cell = (source, outputs = []) => ({ cell_type: 'code', metadata: { scale: 'FLOAT' }, outputs, source });
const PLOT = { output_type: 'display_data', data: { 'image/png': 'QUJD'.repeat(9_000), 'text/plain': ['<Figure>'] } };
const cells = [cell(['def f():\n', '    return "a"'], [PLOT]), cell('print(f())')];
/** With a number that JSON.stringify would spell another way. */
const NOTEBOOK = `${JSON.stringify({ cells, nbformat: 4 }, null, 1).replaceAll('"FLOAT"', '1.0')}\n`;
const edit = (old_text, new_text) => call('edit_file', { path: 'n.ipynb', edits: [{ old_text, new_text }] });

async function toldAfter(box, ...replies) {
  const turns = await box.serve(inOrder(replies));
  await startAgent(box).send();
  return turns.at(-1);
}

test('a notebook is shown as cells', async ({ box }) => {
  box.write('n.ipynb', NOTEBOOK);
  const { told } = await toldAfter(box, call('read_file', { path: 'n.ipynb' }));
  expect(told).toBe(
    '[Cell 1: code]\ndef f():\n    return "a"\n[Output of cell 1]\n<Figure> (image/png, not shown)\n\n[Cell 2: code]\nprint(f())\n',
  );
});

test.for([
  ['plain', (text) => text],
  ['a BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
])('an edit to a cell changes its source and no other byte: %s', async ([, saved], { box }) => {
  box.write('n.ipynb', saved(NOTEBOOK));
  await toldAfter(box, edit('f():\n    return "a"', 'f():\n    b = "\\t"\n    return b'), edit('print(f())', 'f()\n1'));
  const expected = NOTEBOOK.replace('"    return \\"a\\""', '"    b = \\"\\\\t\\"\\n",\n    "    return b"');
  box.expectFile('n.ipynb', saved(expected.replace('"print(f())"', '"f()\\n1"')));
});

test.for([
  ['an edit that breaks the JSON', edit('"nbformat": 4', '"nbformat": ')],
  ['an edit across two cells', edit('return "a"\nprint(f())', 'pass')],
  ['cells written as text', call('write_file', { path: 'n.ipynb', content: '[Cell 1: code]\npass\n' })],
  ['a rewrite after reading the cells', call('write_file', { path: 'n.ipynb', content: '{"cells": []}' })],
])('%s leaves the notebook as it is', async ([, reply], { box }) => {
  box.write('n.ipynb', NOTEBOOK);
  const { told } = await toldAfter(box, call('read_file', { path: 'n.ipynb' }), reply);
  expect(told).toMatch(/^Cannot write/);
  box.expectFile('n.ipynb', NOTEBOOK);
});

test('an image is shown as what its bytes are, whether it is read or mentioned', async ({ box }) => {
  box.write('shot.jpg', png());
  const turns = await box.serve(inOrder([call('read_file', { path: 'shot.jpg' })]));
  await startAgent(box).send('Look at @shot.jpg');
  expect(turns.map(({ rawBody }) => rawBody.match(/data:image\/png;base64,iVBORw0KGgoAAA/g).length)).toEqual([1, 2]);
});

test('long output is saved whole, and output that is not UTF-8 is said to be so', async ({ box }) => {
  const { told } = await toldAfter(box, call('run_command', { command: "seq 50000; printf 'caf\\351'" }));
  const saved = readFileSync(/all of the output in (.*)\]/.exec(told)[1], 'utf8');
  expect(saved).toBe(`${Array.from({ length: 50_000 }, (_, n) => `${n + 1}\n`).join('')}caf\ufffd`);
  expect(told).toContain('not valid UTF-8');
});
