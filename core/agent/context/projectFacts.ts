// What the model is told of the project. It changes, so it goes with the user's message and not in the system prompt.
import { readdirSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { describeError } from '../../base/errors';
import { firstUnseen } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Attachment } from '../../session/types';
import { readPage } from '../../tools/readFile';
import { withSecretsHidden } from '../../tools/tool';
import { ignoreRules } from '../../workspace/files/ignoreRules';
import { locate } from '../../workspace/files/locate';
import { gitRoot } from '../../workspace/files/paths';
import type { Machine } from '../../workspace/host';
import type { Turn } from '../turn';
import { maxResultChars } from './budget';

const MAX_CHARACTERS = 1_600;
const EMPTY_FOLDER = '<project>\nTop level: none\n</project>';
const MAX_WORDS_TRIED = 20;
const MAX_FILES = 3;
const MAX_BYTES = 4_000;
/** A word with a dot or a slash inside it, which is not a mention or part of an address. */
const fileNames = (): RegExp => /(?<![\p{L}\p{N}_@./:-])[\p{L}\p{N}_./-]*[./][\p{L}\p{N}_./-]*[\p{L}\p{N}]/gu;

/** Adds the facts to the message that is about to be sent, unless the model has the same ones in view. */
export async function gatherFacts({ host, store, model, signal }: Turn): Promise<void> {
  const { history, trim } = store.session;
  const message = history.slice(firstUnseen(history)).findLast((entry) => entry.kind === 'user');
  if (!message || message.facts || host.roots.length === 0) return;
  // A repository's own configuration can make git run programs.
  const mayRunGit = (await host.settings()).readOnly !== 'untrusted';
  const maxChars = Math.min(MAX_CHARACTERS, maxResultChars(model) / 10) / host.roots.length;
  const described = await Promise.all(
    host.roots.map(async (root) => {
      const lines = await describeRoot(root, maxChars, mayRunGit, signal).catch((error) => [describeError(error)]);
      return [...(host.roots.length > 1 ? [`In ${root}:`] : []), ...lines];
    }),
  );
  const facts = `<project>\n${described.flat().join('\n')}\n</project>`;
  const told = history.slice(trim.summary?.upTo).flatMap((entry) => (entry.kind === 'user' && entry.facts) || []);
  if (facts !== (told.at(-1) ?? EMPTY_FOLDER) && !signal.aborted)
    store.dispatch(actions.factsGathered({ id: message.id, facts }));
}

async function describeRoot(
  root: string,
  maxChars: number,
  mayRunGit: boolean,
  signal: AbortSignal,
): Promise<string[]> {
  const ignored = ignoreRules(root);
  const list = (paths: string[]): string =>
    listWithin(
      paths.filter((path) => !ignored(path)),
      maxChars / 2,
    );
  const entries = readdirSync(root, { withFileTypes: true }).filter(({ name }) => name !== '.git');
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

function listWithin(paths: string[], maxChars: number): string {
  const shown: string[] = [];
  let length = 0;
  for (const path of paths) {
    // A name is text from the project, and must not pass for a line or a tag of ours.
    const name = /[\p{Cc}<>]/u.test(path) ? JSON.stringify(path).replaceAll('<', '\\u003c') : path;
    length += name.length + 2;
    if (length > maxChars) return [...shown, `and ${paths.length - shown.length} more`].join(', ');
    shown.push(name);
  }
  return shown.join(', ') || 'none';
}

// A small model edits a file without reading it, and guesses what it holds. So it is shown the files that it is asked about.

/** Attaches to the message that is about to be sent the short files that it names. */
export async function attachNamedFiles({ host, store, model }: Turn): Promise<void> {
  const { history } = store.session;
  const message = history.slice(firstUnseen(history)).findLast((entry) => entry.kind === 'user');
  if (!message || host.roots.length === 0) return;
  const maxChars = Math.min(MAX_BYTES, maxResultChars(model) / MAX_FILES);
  const words = [...new Set(message.text.match(fileNames()))].slice(0, MAX_WORDS_TRIED);
  // Most such words are no text file, and the model can still ask for one that could not be read.
  const tried = await Promise.allSettled(words.map((word) => shortFile(host, word, maxChars)));
  const attached = new Set(message.attachments?.map(({ fileSeen }) => fileSeen?.file));
  const attachments = tried
    .flatMap((outcome) => (outcome.status === 'fulfilled' && outcome.value) || [])
    .filter(({ fileSeen }) => !attached.has(fileSeen?.file))
    .slice(0, MAX_FILES);
  if (attachments.length > 0) store.dispatch(actions.filesAttached({ id: message.id, attachments }));
}

/** Nothing that the model could not read unasked. */
async function shortFile(machine: Machine, path: string, maxChars: number): Promise<Attachment | undefined> {
  const { file, ignored, secret, caution } = await locate(machine, path);
  if (ignored || secret || caution || (await stat(file)).size > maxChars) return undefined;
  const { text, fileSeen } = withSecretsHidden(await readPage(machine, { path }, maxChars));
  return fileSeen && { kind: 'named', label: path, text, fileSeen };
}
