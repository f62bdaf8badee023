import { join } from 'node:path';
import { clip, firstFew } from '../base/text';
import { outputOf } from '../workspace/exec/output';
import { ignoreRules } from '../workspace/files/ignoreRules';
import { gitRoot } from '../workspace/files/paths';
import type { ConversationHost } from '../workspace/host';
import { isSecretFile } from '../workspace/secrets/files';

const MAX_FILES = 200;

/** The uncommitted changes of every root, without secret files and those that `.holdfastignore` lists. */
export async function gitDiff(host: ConversationHost, maxChars: number): Promise<string> {
  // A repository's own configuration can make git run programs.
  if ((await host.settings()).readOnly === 'untrusted') throw new Error('git does not run in an untrusted workspace');
  const results = await Promise.allSettled(host.roots.map(changesIn));
  const diffs = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  if (diffs.length === 0)
    throw results.find((result) => result.status === 'rejected')?.reason ?? new Error('no folder is open');
  return clip(diffs.join('\n').trim() || 'There are no uncommitted changes.', maxChars);
}

async function changesIn(root: string): Promise<string> {
  const git = (...words: string[]): Promise<string> =>
    outputOf('git', ['--literal-pathspecs', ...words], { cwd: root });
  // Outside a repository, `git diff` would only print its usage.
  if (!gitRoot(root) || !(await git('rev-list', '--max-count=1', '--ignore-missing', 'HEAD'))) {
    throw new Error('git found no repository with a commit here');
  }
  const ignored = ignoreRules(root);
  const allowed = (list: string): string[] =>
    list.split('\0').filter((path) => path && !ignored(path) && !isSecretFile(join(root, path)));
  const diff = ['diff', 'HEAD', '--relative', '--no-renames', '--no-color', '--no-ext-diff'];
  const changed = allowed(await git(...diff, '--name-only', '-z'));
  const untracked = allowed(await git('ls-files', '--others', '--exclude-standard', '-z'));
  return [
    changed.length > 0 ? await git(...diff, '--', ...changed.slice(0, MAX_FILES)) : '',
    changed.length > MAX_FILES ? `[${changed.length - MAX_FILES} more files changed]` : '',
    ...firstFew(untracked, MAX_FILES).map((path) => `Untracked: ${path}`),
  ].join('\n');
}
