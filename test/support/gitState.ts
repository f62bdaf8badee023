// Everything that Undo promises to bring back, in a form that two moments can be compared in.
import { execSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

export const GIT = 'git -c user.name=t -c user.email=t@example.invalid';
export const commit = (message = 'one') => `git add -A && ${GIT} commit -q --allow-empty -m ${message}`;
export const REPO = `git init -qb main && echo one > a.txt && ${commit()}`;

const QUESTIONS = [
  'symbolic-ref HEAD',
  'rev-parse HEAD',
  'for-each-ref',
  'stash list',
  'ls-files --stage',
  'fsck --no-dangling --no-progress',
];

export const sh = (box, script: string) => String(execSync(script, { cwd: box.workspace, stdio: 'pipe' }));

function entriesIn(folder: string, prefix: string): [string, string][] {
  return readdirSync(folder).flatMap((name) => {
    const [file, path] = [join(folder, name), prefix + name];
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return [[path, `-> ${readlinkSync(file)}`]];
    const mode = stats.mode.toString(8);
    if (stats.isDirectory()) return [[path, mode], ...(name === '.git' ? [] : entriesIn(file, `${path}/`))];
    const bytes = readFileSync(file);
    return [
      [
        path,
        `${mode} ${bytes.length > 2_000 ? createHash('sha1').update(bytes).digest('hex') : bytes.toString('latin1')}`,
      ],
    ];
  });
}

/** Every file, link and folder with its exact mode, and what git says of the repository. */
export function stateOf(box): Record<string, string> {
  const script = QUESTIONS.map((words) => `git ${words}; echo $?`).join('; ');
  const git = String(spawnSync('sh', ['-c', script], { cwd: box.workspace }).stdout);
  return { ...Object.fromEntries(entriesIn(box.workspace, '')), '': git };
}
