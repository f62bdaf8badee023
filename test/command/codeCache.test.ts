// If V8 refused the cache, the command would only start more slowly, and no other test would notice.
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { holdfastBin } from '../support/sandbox';

const CHECK = `
  import { readFileSync } from 'node:fs';
  import { cacheFileOf, compile } from '${new URL('../../scripts/lib/commandScript.mjs', import.meta.url)}';
  const program = process.argv[1];
  console.log(compile(program, readFileSync(cacheFileOf(program))).cachedDataRejected ? 'refused' : 'taken');
`;

test('V8 takes the code cache that the build wrote', () => {
  const program = join(dirname(holdfastBin()), 'command.cjs');
  const printed = execFileSync(process.execPath, ['--input-type=module', '-e', CHECK, program], { env: {} });
  expect(String(printed).trim()).toBe('taken');
});
