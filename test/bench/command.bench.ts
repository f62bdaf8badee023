// The whole `holdfast` process against a bare reader of the same stream.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, inject, test } from 'vitest';
import { sampleFile } from '../support/replies';
import { Sandbox } from '../support/sandbox';
import { inTurn, ratio, report } from './support/figures';
import { MB, writeDeltas } from './support/streams';

const CHUNK = { id: 'r', object: 'chat.completion.chunk', model: 'scripted' };
const event = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ ...CHUNK, choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
const encode = (deltas, finish) =>
  Buffer.from(`${deltas.map((delta) => event(delta)).join('')}${event({}, finish)}data: [DONE]\n\n`);

const TEXT = { stream: encode([{ content: 'All done.' }], 'stop') };

function write(size) {
  const content = sampleFile(size);
  return { content, stream: encode(writeDeltas(content, 16), 'tool_calls') };
}

// Not the scripted model: it encodes on request, and that time on both sides would flatter the ratio.
let next = TEXT;
const server = createServer((request, response) =>
  request.resume().on('end', () => {
    if (!request.url.endsWith('/chat/completions')) return response.writeHead(404).end();
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(next.stream);
    next = TEXT;
  }),
);
await once(server.listen(0, '127.0.0.1'), 'listening');
afterAll(() => void server.close());
const url = `http://127.0.0.1:${server.address().port}/v1`;

const support = (name) => join(import.meta.dirname, 'support', name);

async function measure(args, reply, check?) {
  const box = new Sandbox();
  try {
    next = reply;
    const started = performance.now();
    const child = spawn(process.execPath, ['--require', support('peakMemory.cjs'), ...args], {
      cwd: box.workspace,
      env: { PATH: process.env.PATH, HOME: box.root, HOLDFAST_HOME: box.home },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    const pipes = child.stdio.slice(1).map((pipe) => text(pipe));
    const [[code], output, errors, peak] = await Promise.all([once(child, 'close'), ...pipes]);
    const ms = performance.now() - started;
    assert.equal(code, 0, errors);
    check?.(box, output);
    return { ms, mb: (Number(peak) * 1024) / MB };
  } finally {
    box.dispose();
  }
}

const bareReader = (reply) => () => measure([support('bareReader.cjs'), url], reply);

const holdfast = (reply) => () => {
  const bin = join(inject('profile').extension, 'dist', 'holdfast.cjs');
  const limits = ['--max-output-tokens', '9000000', '--context-length', '90000000'];
  const args = [bin, 'run', '--base-url', url, '--model', 'scripted', ...limits, '--approve', 'all', 'Go.'];
  return measure(args, reply, (box, output) => {
    assert.match(output, /All done/);
    if (reply.content) box.expectFile('big.py', reply.content);
  });
};

test('command: text reply', async ({ task }) => {
  const [ours, floor] = await inTurn(9, holdfast(TEXT), bareReader(TEXT));
  report(task, ratio('Command: text reply, against the bare reader', 3, ours.ms, floor.ms, 'ms'));
});

test('command: write time, memory and growth', async ({ task }) => {
  const [small, large] = [write(MB), write(10 * MB)];
  const [ours, floor, tenfold] = await inTurn(5, holdfast(small), bareReader(small), holdfast(large));
  report(
    task,
    ratio('Command: 1 MB write, against the bare reader', 3, ours.ms, floor.ms, 'ms'),
    ratio('Command: peak memory in that write', 2.5, ours.mb, floor.mb, 'MB'),
    ratio('Command: 10 MB write, against 1 MB', 12, tenfold.ms, ours.ms, 'ms'),
  );
});
