// `holdfast undo` and `holdfast redo`.
import { realpathSync } from 'node:fs';
import { dataFolder } from '../../journal/places';
import type { Intent } from '../../protocol/intents';
import { Conversation } from '../../service/conversation';
import { eventsOf, notice } from '../../service/events';
import type { Session } from '../../session/types';
import { writeGuarded } from '../../workspace/files/writer';
import type { ConversationHost } from '../../workspace/host';
import { NO_MODEL } from './commandHost';
import { EXIT, type TakeBackOptions } from './options';
import { jsonOutput, plainOutput } from './output';
import { openEarlier } from './sessions';

export async function takeBack({ name, session, json, settings }: TakeBackOptions): Promise<number> {
  const host: ConversationHost = {
    home: dataFolder(),
    roots: [realpathSync(process.cwd())],
    settings: async () => settings,
    model: () => Promise.reject(new Error(NO_MODEL)),
    write: writeGuarded,
    confirm: async () => false,
  };
  const store = await openEarlier(host, session, name);
  const output = json ? jsonOutput : plainOutput;
  output({ type: 'session', id: store.session.id });
  store.subscribe((action) => eventsOf(action, store.session).forEach(output));
  const conversation = new Conversation(host, store);
  await conversation.recover();

  const intent = name === 'undo' ? undoLatestTurn(store.session) : redoLatest(store.session);
  const outcome = intent && (await conversation.handle(intent));
  await conversation.close();
  if (!intent) notice('error', `There is nothing to ${name} in session ${store.session.id}.`).forEach(output);
  const exitCode = EXIT[outcome ?? 'failed'];
  output({ type: 'end', exitCode });
  return exitCode;
}

function undoLatestTurn({ changes }: Session): Intent | undefined {
  const latest = changes.findLast(({ undone }) => !undone);
  return latest && { type: 'undo', changeIds: changes.filter(({ turn }) => turn === latest.turn).map(({ id }) => id) };
}

function redoLatest({ history }: Session): Intent | undefined {
  const told = history.findLast((entry) => entry.kind === 'note' && entry.redo);
  return told && { type: 'redo', noteId: told.id };
}
