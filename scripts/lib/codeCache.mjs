// Writes V8's code cache for the command. See launcher.mjs.
// The cache holds the functions that have run, so the command first rehearses a short task against a scripted model.
// A cache of every function would be more than twice the size, and slower to load than the rest is to compile.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const REHEARSAL = fileURLToPath(new URL('rehearsal.mjs', import.meta.url));
const WRITE = { name: 'write_file', arguments: JSON.stringify({ path: 'notes.txt', content: 'Hello.\n' }) };
const REPLIES = [
  { delta: { tool_calls: [{ index: 0, id: 'c1', function: WRITE }] }, finish_reason: 'tool_calls' },
  { delta: { content: 'Done.' }, finish_reason: 'stop' },
];

export async function writeCodeCache(program) {
  const folder = mkdtempSync(join(tmpdir(), 'holdfast-rehearsal-'));
  const workspace = join(folder, 'workspace');
  const model = scriptedModel();
  try {
    mkdirSync(workspace);
    await once(model.listen(0, '127.0.0.1'), 'listening');
    const server = ['--base-url', `http://127.0.0.1:${model.address().port}/v1`, '--model', 'scripted'];
    const task = [
      'run',
      ...server,
      '--context-length',
      '32768',
      '--max-output-tokens',
      '4096',
      '--tools',
      'full',
      '--approve',
      'all',
      'Go.',
    ];
    // Nothing of the builder's is used: no key, no proxy and no data folder.
    const env = { HOME: folder, HOLDFAST_HOME: join(folder, 'data'), REHEARSED_PROGRAM: resolve(program) };
    await promisify(execFile)(process.execPath, [REHEARSAL, ...task], { cwd: workspace, env, timeout: 60_000 });
  } finally {
    model.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

function scriptedModel() {
  const left = [...REPLIES];
  return createServer((request, response) => {
    request.resume().on('end', () => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.end(`data: ${JSON.stringify({ choices: [left.shift()] })}\n\ndata: [DONE]\n\n`);
    });
  });
}
