// A job: a few files, a request, and the test that decides whether it was done.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export interface Job {
  name: string;
  request: string;
  files: Record<string, string>;
  /** The one command that the model may run. */
  command?: string;
  /** Statements with `assert`, `source(path)` and `lines(path)` in scope. */
  checks: string[];
  /** A reference solution, which the model never sees: one replacement throughout the files, or new files. */
  solution: { replace: [from: string, to: string] } | { create: Record<string, string> };
}

export const TEST_COMMAND = 'node test.js';

const JUDGE_MS = 20_000;

/** The same job, with a copy of its test that the model is invited to run. */
export function withVisibleTest(job: Job): Job {
  return {
    ...job,
    request: `${job.request} You can check your work with \`${TEST_COMMAND}\`.`,
    files: { ...job.files, 'test.js': `${testOf(job)}console.log('The test passed.');\n` },
    command: TEST_COMMAND,
  };
}

function testOf({ checks }: Job): string {
  return [
    "const assert = Object.freeze(require('node:assert/strict'));",
    "const source = (path) => require('node:fs').readFileSync(path, 'utf8');",
    "const lines = (path) => source(path).split('\\n').map((line) => line.trimEnd()).filter(Boolean);",
    ...checks.map((check) => `${check};`),
    '',
  ].join('\n');
}

export function layOut(job: Job, workspace: string): void {
  rmSync(workspace, { recursive: true, force: true });
  for (const [path, text] of Object.entries({ 'package.json': '{ "type": "commonjs" }\n', ...job.files })) {
    mkdirSync(dirname(join(workspace, path)), { recursive: true });
    writeFileSync(join(workspace, path), text);
  }
}

export function solved({ files, solution }: Job): Record<string, string> {
  if ('create' in solution) return solution.create;
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replaceAll(...solution.replace)]));
}

/**
 * The workspace's own test.js plays no part, since the model can edit it.
 * An exit code would not do either: code under test could end the process before any check has run.
 */
export function passes(job: Job, workspace: string): Promise<boolean> {
  const proof = randomUUID();
  const options = { cwd: workspace, env: {}, timeout: JUDGE_MS, killSignal: 'SIGKILL' } as const;
  return new Promise((resolve) => {
    const judge = execFile(process.execPath, ['-'], options, (error, output) =>
      resolve(!error && output.includes(proof)),
    );
    judge.stdin.end(`${testOf(job)}console.log('${proof}');`);
  });
}
