import { expect } from 'vitest';
import { onLinux, onTerminal } from '../support/pseudoTerminal';
import { call, DONE, inOrder, once, sampleFile, writer } from '../support/replies';

const FLAGS = '--base-url "$URL" --model scripted';
const READY = /scripted · \w+.*> /s;
const lastSaid = (turn) => turn.told.split('\n\n<')[0];

onLinux('a cut write is continued, shown in colour, written, and taken back', async ({ box }) => {
  const file = sampleFile(1_500);
  await box.serve(writer('a.py', file, { room: once(1_000) }));
  const chat = onTerminal(box, FLAGS);
  await chat.answer(READY, 'Write it.\r');
  await chat.answer('continue, discard, keep', 'c\r');
  await chat.answer('Allow it?', 'y\r');
  await chat.shows('Receipt: Changed 1 file');
  expect(chat.screen()).toContain('\x1b[32m  +"""Ballistics');
  box.expectFile('a.py', file);
  await chat.answer(READY, '/undo\r');
  await chat.answer(READY, '\x04');
  expect([await chat.exitCode, box.list()]).toEqual([0, []]);
});

onLinux('a message has several lines, a paste, completion and a history', async ({ box }) => {
  box.write('src/needle.txt', 'sharp\n');
  const turns = await box.serve(() => DONE);
  const chat = onTerminal(box, FLAGS);
  await chat.answer(READY, 'one\\\rtwo \x1b[200~three\r\tfour\x1b[201~\r');
  await chat.answer(READY, '\x1b[A\r');
  await chat.answer(READY, 'See @need\t');
  await chat.answer('src/needle.txt', '\r');
  await chat.answer(READY, '/exit\r');
  expect(await chat.exitCode).toBe(0);
  expect(turns.slice(0, 2).map(lastSaid)).toEqual([1, 2].map(() => expect.stringContaining('one\ntwo three\n\tfour')));
  expect(turns[2].told).toContain('sharp');
});

onLinux(
  'output is live, Escape stops a command and a question, and no control character gets through',
  async ({ box }) => {
    const noisy = {
      text: 'Hi \x1b]0;title\x07',
      ...call('run_command', { command: `printf '\\033]0;title\\007go%s\\n' ing; sleep 600` }),
    };
    await box.serve(inOrder([noisy, call('write_file', { path: 'a', content: '\x1b]0;title\x07' })]));
    const chat = onTerminal(box, FLAGS);
    await chat.answer(READY, 'Run.\r');
    await chat.answer('Allow it?', 'y\r');
    await chat.answer('going', '\x1b');
    await chat.answer(/Stopped\..*> /s, 'Write.\r');
    await chat.answer('Allow it?', '\x1b');
    await chat.answer(/Stopped\..*> /s, '\x03');
    expect([await chat.exitCode, box.list(), chat.screen().includes('\x1b]')]).toEqual([0, [], false]);
  },
);

onLinux('on first use a local server is found and saved, and an old conversation is picked up', async ({ box }) => {
  const turns = await box.serve(inOrder([{ text: 'Pelicans.' }]));
  const server = JSON.stringify({ provider: 'openai-compatible', baseUrl: box.model.url });
  box.write('../data/config.json', `{\n  // Mine.\n  "localServers": [${server}],\n}\n`);
  const chat = onTerminal(box, '');
  await chat.answer(/1\. scripted.*Its number/s, '1\r');
  await chat.answer(READY, 'Name a bird.\r');
  await chat.answer(READY, '/new\r');
  await chat.answer(READY, '/history\r');
  await chat.answer(/1\. Name a bird.*Its number/s, '1\r');
  await chat.answer(/Pelicans.*> /s, '/mode plan\r');
  await chat.answer(/scripted · Plan.*> /s, 'Another.\r');
  await chat.answer(READY, '\x04');
  expect([await chat.exitCode, turns[1].rawBody]).toEqual([0, expect.stringContaining('Pelicans.')]);
  expect(box.read('../data/config.json')).toMatch(/Mine\..*"model": "scripted"/s);
});
