import { expect } from 'vitest';
import { call, DONE, inOrder } from '../support/replies';
import { test } from '../support/sandbox';

const NO_FLAGS = { 'base-url': undefined, model: undefined, approve: undefined };
const save = (box, text) => box.write('../data/config.json', typeof text === 'string' ? text : JSON.stringify(text));

test('saved settings need no flags, and a flag wins over them', async ({ box }) => {
  const write = call('write_file', { path: 'a', content: 'x' });
  const turns = await box.serve(inOrder([write, DONE, write]));
  const model = JSON.stringify({ baseUrl: box.model.url, model: 'saved', temperature: 0.5 });
  save(box, `\ufeff{\r\n  // Mine.\r\n  "approve": "edits",\r\n  "models": [${model},],\r\n}`);
  await box.run({ ...NO_FLAGS, approve: 'none', temperature: 1 });
  expect(box.list()).toEqual([]);
  await box.run(NO_FLAGS);
  await box.run({ ...NO_FLAGS, model: 'other' });
  expect(box.list()).toEqual(['a']);
  expect([0, 2, 4].map((at) => [turns[at].body.model, turns[at].body.temperature])).toEqual([
    ['saved', 1],
    ['saved', 0.5],
    ['other', undefined],
  ]);
});

test("a saved model's headers do not follow it to another server", async ({ box }) => {
  const turns = await box.serve(() => DONE);
  save(box, { models: [{ baseUrl: `${box.model.url}/elsewhere`, model: 'saved', headers: { 'X-Team': 'blue' } }] });
  await box.run({ model: undefined });
  expect([turns[0].body.model, turns[0].headers['x-team']]).toEqual(['saved', undefined]);
});

test.for([
  ['{\n"approve": "edits"\n"maxSteps": 2}', 'comma expected at line 3'],
  ['{\n"aprove": "all"}', '"aprove" at line 2: there is no such setting'],
  ['{\n\n"approve": "yes"}', '"approve" at line 3: it must be ask or edits or auto or all'],
  ['{"allowedCommands": "ls"}', 'it must be a list'],
  ['{"models": [\n{"provider": "ollama", "model": "a"},\n{"model": "b", "apiKey": "k"}]}', 'line 3: keys are not kept'],
])('a mistake is named with its line: %j', async ([text, named], { box }) => {
  await box.serve(() => DONE);
  save(box, text);
  expect(await box.run({ exit: 1, asks: false })).toContain(named);
});

test("the user's own hooks run without consent, and a folder's still do not", async ({ box }) => {
  const hooks = (command) => ({ hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } });
  await box.serve(() => DONE);
  save(box, hooks('echo > own'));
  box.write('.holdfast/settings.json', JSON.stringify(hooks('echo > theirs')));
  expect(await box.run()).toContain('See --allow-hooks');
  expect(box.list()).toEqual(['.holdfast', '.holdfast/settings.json', 'own']);
});
