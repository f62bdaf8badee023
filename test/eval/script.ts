// For tests: runs the real script against a sandbox's scripted model, and reads its table.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { root } from '../../scripts/lib/programs.mjs';
import type { Sandbox } from '../support/sandbox';

export function evaluate(box: Sandbox, ...args: string[]) {
  const model = box.model ? ['--model', 'scripted', '--base-url', box.model.url] : [];
  const env = { PATH: process.env.PATH, HOME: box.root };
  return promisify(execFile)(process.execPath, [join(root, 'scripts/eval.mjs'), ...model, ...args], { env });
}

export function counts(output: string): Record<string, number> {
  return Object.fromEntries([...output.matchAll(/^\| (.+) \| (-?\d+) \|$/gm)].map(([, row, n]) => [row, Number(n)]));
}
