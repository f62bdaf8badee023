// What the model is told of the project. It changes, so it goes with the user's message and not in the system prompt.
import { readdir } from 'node:fs/promises';
import { describeError } from '../../base/errors';
import { firstUnseen } from '../../session/selectors';
import { actions } from '../../session/slice';
import { ignoreRules } from '../../workspace/files/ignoreRules';
import { gitRoot } from '../../workspace/search/gitRoot';
import type { Turn } from '../turn';
import { resultRoom } from './budget';

const MAX_CHARACTERS = 1_600;
const EMPTY_FOLDER = '<project>\nTop level: none\n</project>';

/** Adds the facts to the message that is about to be sent, unless the model has the same ones in view. */
export async function gatherFacts({ host, store, model, signal }: Turn): Promise<void> {
  const { history, trim } = store.session;
  const message = history.slice(firstUnseen(history)).findLast((entry) => entry.kind === 'user');
  if (!message || message.facts || host.roots.length === 0) return;
  // A repository's own configuration can make git run programs.
  const mayRunGit = (await host.settings()).readOnly !== 'untrusted';
  const room = Math.min(MAX_CHARACTERS, resultRoom(model) / 10) / host.roots.length;
  const described = await Promise.all(
    host.roots.map(async (root) => {
      const lines = await describeRoot(root, room, mayRunGit, signal).catch((error) => [describeError(error)]);
      return [...(host.roots.length > 1 ? [`In ${root}:`] : []), ...lines];
    }),
  );
  const facts = `<project>\n${described.flat().join('\n')}\n</project>`;
  const told = history.slice(trim.summary?.upTo).flatMap((entry) => (entry.kind === 'user' && entry.facts) || []);
  if (facts !== (told.at(-1) ?? EMPTY_FOLDER) && !signal.aborted)
    store.dispatch(actions.factsGathered({ id: message.id, facts }));
}

async function describeRoot(root: string, room: number, mayRunGit: boolean, signal: AbortSignal): Promise<string[]> {
  const ignored = await ignoreRules(root);
  const list = (paths: string[]): string =>
    listWithin(
      paths.filter((path) => !ignored(path)),
      room / 2,
    );
  const entries = (await readdir(root, { withFileTypes: true })).filter(({ name }) => name !== '.git');
  const names = entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name));
  // Where not all fit, the dotfiles say least.
  names.sort((a, b) => Number(a.startsWith('.')) - Number(b.startsWith('.')) || (a < b ? -1 : 1));
  const topLevel = `Top level: ${list(names)}`;
  if (!mayRunGit || !gitRoot(root)) return [topLevel];
  try {
    const { branch, changed } = await (await import('../../workspace/search/gitStatus')).gitStatus(root, signal);
    return [topLevel, `Branch: ${branch}`, `Changed files: ${list(changed)}`];
  } catch (error) {
    return [topLevel, `Git status is unknown: ${describeError(error).split('\n', 1)[0]}`];
  }
}

function listWithin(paths: string[], room: number): string {
  const shown: string[] = [];
  let length = 0;
  for (const path of paths) {
    // A name is text from the project, and must not pass for a line or a tag of ours.
    const name = /[\p{Cc}<>]/u.test(path) ? JSON.stringify(path).replaceAll('<', '\\u003c') : path;
    length += name.length + 2;
    if (length > room) return [...shown, `and ${paths.length - shown.length} more`].join(', ');
    shown.push(name);
  }
  return shown.join(', ') || 'none';
}
