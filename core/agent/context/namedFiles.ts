// A small model edits a file without reading it, and guesses what it holds. So it is shown the files that it is asked about.
import { stat } from 'node:fs/promises';
import { firstUnseen } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Attachment } from '../../session/types';
import { withKeysHidden } from '../../tools/hideKeys';
import { readPage } from '../../tools/readFile';
import { locate } from '../../workspace/files/locate';
import type { Machine } from '../../workspace/host';
import type { Turn } from '../turn';
import { resultRoom } from './budget';

const MAX_WORDS_TRIED = 20;
const MAX_FILES = 3;
const MAX_BYTES = 4_000;
/** A word with a dot or a slash inside it, which is not a mention or part of an address. */
const FILE_NAME = /(?<![\p{L}\p{N}_@./:-])[\p{L}\p{N}_./-]*[./][\p{L}\p{N}_./-]*[\p{L}\p{N}]/gu;

/** Attaches to the message that is about to be sent the short files that it names. */
export async function attachNamedFiles({ host, store, model }: Turn): Promise<void> {
  const { history } = store.session;
  const message = history.slice(firstUnseen(history)).findLast((entry) => entry.kind === 'user');
  if (!message || host.roots.length === 0) return;
  const room = Math.min(MAX_BYTES, resultRoom(model) / MAX_FILES);
  const words = [...new Set(message.text.match(FILE_NAME))].slice(0, MAX_WORDS_TRIED);
  // Most such words are no text file, and the model can still ask for one that could not be read.
  const tried = await Promise.allSettled(words.map((word) => shortFile(host, word, room)));
  const attached = new Set(message.attachments?.map(({ saw }) => saw?.file));
  const attachments = tried
    .flatMap((outcome) => (outcome.status === 'fulfilled' && outcome.value) || [])
    .filter(({ saw }) => !attached.has(saw?.file))
    .slice(0, MAX_FILES);
  if (attachments.length > 0) store.dispatch(actions.filesAttached({ id: message.id, attachments }));
}

/** Nothing that the model could not read unasked. */
async function shortFile(machine: Machine, path: string, room: number): Promise<Attachment | undefined> {
  const { file, ignored, secret, caution } = await locate(machine, path);
  if (ignored || secret || caution || (await stat(file)).size > room) return undefined;
  const { text, saw } = withKeysHidden(await readPage(machine, { path }, room));
  return saw && { kind: 'named', label: path, text, saw };
}
