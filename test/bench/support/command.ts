// Measuring a whole process, with a server that costs next to nothing.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll } from 'vitest';
import { ownProfile } from '../../editor/harness/window';
import { Sandbox } from '../../support/sandbox';
import { MB } from './streams';

const CHUNK = { id: 'r', object: 'chat.completion.chunk', model: 'scripted' };
const event = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ ...CHUNK, choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

export const encode = (deltas, finish) =>
  Buffer.from(`${deltas.map((delta) => event(delta)).join('')}${event({}, finish)}data: [DONE]\n\n`);

export const TEXT = encode([{ content: 'All done.' }], 'stop');

export const calling = (name, args) =>
  encode([{ tool_calls: [{ index: 0, id: 'c1', function: { name, arguments: JSON.stringify(args) } }] }], 'tool_calls');

let waiting = [];

/** The next requests get these streams, and any after them get `TEXT`. */
export function serving(streams: Buffer[]): void {
  waiting = streams.toReversed();
}

// Not the scripted model: it parses and encodes on request, and that time would count as Holdfast's or flatter a ratio.
const server = createServer((request, response) =>
  request.resume().on('end', () => {
    if (!request.url.endsWith('/chat/completions')) return response.writeHead(404).end();
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(waiting.pop() ?? TEXT);
  }),
);
await once(server.listen(0, '127.0.0.1'), 'listening');
afterAll(() => void server.close());
export const url = `http://127.0.0.1:${server.address().port}/v1`;

export const holdfastCommand = (...words) => [join(ownProfile().extension, 'dist', 'holdfast.cjs'), ...words];

export function holdfastRun(approve = 'all') {
  const limits = ['--max-output-tokens', '9000000', '--context-length', '90000000', '--max-steps', '2000'];
  return holdfastCommand('run', '--base-url', url, '--model', 'scripted', ...limits, '--approve', approve, 'Go.');
}

/** Runs Node in a fresh sandbox, which `prepare` fills outside the measured time. */
export async function measure(args, { prepare, check } = {}) {
  const box = new Sandbox();
  try {
    prepare?.(box);
    return await measureIn(box, args, check);
  } finally {
    box.dispose();
  }
}

export async function measureIn(box, args, check?) {
  const started = performance.now();
  const child = spawn(process.execPath, ['--require', join(import.meta.dirname, 'peakMemory.cjs'), ...args], {
    cwd: box.workspace,
    env: { PATH: process.env.PATH, HOME: box.root, HOLDFAST_HOME: box.home, XDG_CACHE_HOME: ownProfile().folder },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const pipes = child.stdio.slice(1).map((pipe) => text(pipe));
  const [[code], output, errors, peak] = await Promise.all([once(child, 'close'), ...pipes]);
  const ms = performance.now() - started;
  assert.equal(code, 0, errors);
  check?.(box, output, errors);
  return { ms, mb: (Number(peak) * 1024) / MB };
}
