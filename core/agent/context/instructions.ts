// Instruction files: the user's own, the project's, and those for the folders and files that the model works in.

import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { describeError } from '../../base/errors';
import { fairShare, plural, withoutHalfPair } from '../../base/text';
import type { Settings } from '../../protocol/settings';
import { paged } from '../../session/paging';
import { allEntries } from '../../session/selectors';
import type { Session } from '../../session/types';
import { readText } from '../../workspace/files/current';
import { globMatcher } from '../../workspace/files/globs';
import { maySend } from '../../workspace/files/linkedOut';
import { locate } from '../../workspace/files/locate';
import { contains, gitRoot, resolveLinks, shownPath, slashed } from '../../workspace/files/paths';
import type { ConversationHost } from '../../workspace/host';
import { filesBelow, frontMatterOf, PLACES, withoutFrontMatter } from '../../workspace/projectFiles';
import { type Scope, tellOnce } from '../turn';

const MAX_FILE_CHARACTERS = 16_000;
const MAX_IMPORT_DEPTH = 5;
const IMPORT = /(?<=^|\s)@([\w~./-]*\w)/g;
const CODE = /^```.*?^```|`[^`\n]*`/gms;

export interface Instructions {
  path: string;
  text: string;
  /** Why the model does not get all of the file, for the user. */
  problem?: string;
}

interface Found {
  file: string;
  text: string;
  error?: unknown;
}

/** For the system prompt: the user's file, then each root's from the top of its repository down. */
export async function standingInstructions(
  host: ConversationHost,
  { readOnly }: Settings,
  maxChars: number,
): Promise<Instructions[]> {
  const roots = await Promise.all(host.roots.map(resolveLinks));
  const found: Found[] = [];
  for (const folder of new Set([host.home, ...(readOnly === 'untrusted' ? [] : roots.flatMap(foldersOver))]))
    found.push(...(await instructionsOf(host, folder)), ...(await rulesOf(host, folder)));
  return toSend(await withImports(host, found), roots, maxChars);
}

/** Those of the folders between a root and `file`, and the rules for its path, less what the model has already. */
export async function nestedInstructions(scope: Scope, file: string, maxChars: number): Promise<Instructions[]> {
  const { host, store } = scope;
  const roots = await Promise.all(host.roots.map(resolveLinks));
  const root = roots.find((folder) => folder !== file && contains(folder, file));
  if (root === undefined || (await host.settings()).readOnly === 'untrusted') return [];
  const found: Found[] = [];
  for (const folder of foldersDown(root, dirname(file)).filter((each) => !roots.includes(each)))
    found.push(...(await instructionsOf(host, folder)), ...(await rulesOf(host, folder)));
  for (const folder of foldersDown(gitRoot(root) ?? root, dirname(file)))
    found.push(...(await rulesOf(host, folder, file)));
  if (found.length === 0) return [];

  const standing = await standingInstructions(host, await host.settings(), maxChars);
  const all = (await withImports(host, found)).filter(
    ({ text }) => !standing.some((each) => each.text.includes(`>\n${text}\n<`)),
  );
  const [sent, results] = [toSend(all, roots, maxChars), resultsInView(store.session)];
  for (const { problem } of sent) if (problem) tellOnce(scope, problem);
  return sent.filter(({ text }) => !results.some((result) => result.includes(text)));
}

/** Judging by the history means that a restart repeats nothing, and that a rewind, a trim or an edit loses nothing. */
function resultsInView(session: Session): string[] {
  const { outputs, summary } = session.trim;
  return allEntries(session)
    .slice(Math.max(outputs, summary?.upTo ?? 0))
    .flatMap((entry) =>
      entry.kind === 'reply' ? entry.calls.map(({ result }) => (result ? paged(result, entry.maxChars).text : '')) : [],
    );
}

function foldersDown(top: string, folder: string): string[] {
  return contains(folder, top) ? [folder] : [...foldersDown(top, dirname(folder)), folder];
}

function foldersOver(root: string): string[] {
  return foldersDown(gitRoot(root) ?? root, root);
}

async function instructionsOf(host: ConversationHost, folder: string): Promise<Found[]> {
  let first: Found[] = [];
  for (const place of PLACES.instructions.map((name) => join(folder, name)).filter((each) => existsSync(each))) {
    // Cline also reads a folder of rules by that name.
    const isFolder = place.endsWith('.clinerules') && statSync(place).isDirectory();
    if (first.length === 0) first = await (isFolder ? readBelow(host, place, /\.(?:md|txt)$/) : readAll(host, [place]));
  }
  return [
    ...first,
    ...(await readAll(
      host,
      PLACES.moreInstructions.map((name) => join(folder, name)).filter((each) => existsSync(each)),
    )),
  ];
}

/** Without a file, the rules that always hold, and a line for each that the model may choose to read. */
async function rulesOf(host: ConversationHost, top: string, file?: string): Promise<Found[]> {
  const found: Found[] = [];
  for (const { folder, scope, holdsUnscoped } of PLACES.rules) {
    for (const rule of await readBelow(host, join(top, folder), /\.mdc?$/)) {
      try {
        const { [scope]: paths = [], alwaysApply, description } = (await frontMatterOf(rule.text)) ?? {};
        const globs = [paths ?? []].flat().flatMap((each) => String(each).match(/(?:\{[^}]*\}|[^,\s])+/g) ?? []);
        const isStanding = alwaysApply === true || globs.includes('**') || (globs.length === 0 && holdsUnscoped);
        const holds = file ? !isStanding && globs.some((glob) => globMatcher(glob)([slashed(top, file)])) : isStanding;
        if (holds || (rule.error && !file)) found.push({ ...rule, text: withoutFrontMatter(rule.text).trim() });
        else if (!file && globs.length === 0 && description)
          found.push({ ...rule, text: `Read this file when it fits the task: ${description}` });
      } catch (error) {
        if (!file) found.push({ ...rule, error });
      }
    }
  }
  return found;
}

async function readBelow(host: ConversationHost, folder: string, name: RegExp): Promise<Found[]> {
  const unreadable: Found[] = [];
  const files = filesBelow(folder, { name, onUnreadable: (file, error) => unreadable.push({ file, text: '', error }) });
  return [...(await readAll(host, files)), ...unreadable];
}

/** Without those that are empty, or are not to be sent. */
async function readAll(host: ConversationHost, files: string[], mayBeOwn = true): Promise<Found[]> {
  const found: Found[] = [];
  for (const file of files) {
    try {
      const text =
        !(await locate(host, file)).ignored &&
        (await maySend(host, file, mayBeOwn)) &&
        (await readText(host, file))?.trim();
      if (text) found.push({ file, text });
    } catch (error) {
      found.push({ file, text: '', error });
    }
  }
  return found;
}

/** Each is followed by the files that it names with "@". No file and no text comes twice. */
async function withImports(
  host: ConversationHost,
  found: Found[],
  seen = new Set<string>(),
  depth = 0,
): Promise<Found[]> {
  const all: Found[] = [];
  for (const each of found) {
    if (seen.has(each.file) || (each.text && seen.has(each.text))) continue;
    seen.add(each.file).add(each.text);
    const named = Array.from(
      each.text.slice(0, MAX_FILE_CHARACTERS).replace(CODE, '').matchAll(IMPORT),
      ([, path = '']) => (path.startsWith('~/') ? join(homedir(), path.slice(1)) : resolve(dirname(each.file), path)),
    );
    const files = depth < MAX_IMPORT_DEPTH ? named.filter((file) => existsSync(file) && statSync(file).isFile()) : [];
    all.push(
      each,
      ...(await withImports(host, await readAll(host, files, contains(host.home, each.file)), seen, depth + 1)),
    );
  }
  return all;
}

/** The files share `maxChars`, which keeps them from crowding a small window. */
function toSend(found: Found[], roots: string[], maxChars: number): Instructions[] {
  const share = Math.min(
    MAX_FILE_CHARACTERS,
    fairShare(
      found.map(({ text }) => text),
      maxChars,
    ),
  );
  return found.map(({ file, text, error }) => {
    const path = shownPath(roots, file);
    const tagged = (kept: string): string => `<instructions from=${JSON.stringify(path)}>\n${kept}\n</instructions>`;
    if (error) {
      const problem = `The instructions in ${path} could not be read: ${describeError(error)}.`;
      return { path, text: `[${problem}]`, problem };
    }
    if (text.length <= share) return { path, text: tagged(text) };
    return {
      path,
      text: tagged(`${withoutHalfPair(text.slice(0, share))}\n[The file goes on. Use read_file for the rest.]`),
      problem: `${path} is long, so the model gets only its first ${plural(share, 'character')}. Put what matters first.`,
    };
  });
}
