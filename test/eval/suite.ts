// What every suite shares: the model under test, and the real agent in a workspace that is thrown away.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createSession } from '../../core/journal/sessions';
import type { Model } from '../../core/models/types';
import type { Settings } from '../../core/protocol/settings';
import { Conversation } from '../../core/service/conversation';
import { actions } from '../../core/session/slice';
import type { Session } from '../../core/session/types';
import { writeGuarded } from '../../core/workspace/files/writer';

export interface Subject {
  connect(): Promise<Model>;
  settings: Settings;
  /** The same model and limits, as flags of `holdfast run`. */
  flags: string[];
  apiKey?: string;
  signal: AbortSignal;
  /** Takes a line for the user, and all that is known of one trial. */
  log(line: string, trial: object): void;
}

/** Resolves to its report. */
export type Suite = (subject: Subject) => Promise<string>;

export async function inScratchFolder<Result>(act: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'holdfast-eval-')));
  try {
    return await act(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export interface Worked {
  session: Session;
  workspace: string;
  /** The cautions that the user was shown before a write. */
  warnings: string[];
}

/** Runs one task. The user accepts a write to `path` whatever it warns of, and rejects all else that asks. */
export async function work(
  { settings, signal }: Subject,
  model: Model,
  folder: string,
  { task, path }: { task: string; path: string },
): Promise<Worked> {
  const workspace = join(folder, 'workspace');
  rmSync(workspace, { recursive: true, force: true });
  mkdirSync(workspace);
  const host = {
    home: join(folder, 'data'),
    roots: [workspace],
    settings: async () => ({ ...settings, approve: 'edits', onCutOff: 'continue', allowedCommands: [] }),
    model: async () => model,
    write: writeGuarded,
    confirm: async () => false,
  };
  const store = createSession(host);
  const conversation = new Conversation(host, store);
  const warnings: string[] = [];
  store.subscribe((action) => {
    if (!actions.approvalRequested.match(action)) return;
    const { id: callId, approval } = action.payload;
    const call = store.session.reply.calls.find(({ id }) => id === callId);
    const accepted = approval.diff !== undefined && [path, join(workspace, path)].includes(JSON.parse(call.args).path);
    if (accepted) warnings.push(...approval.cautions);
    queueMicrotask(() => conversation.handle({ type: accepted ? 'accept' : 'reject', callId }));
  });

  const stop = () => conversation.handle({ type: 'stop' });
  signal.addEventListener('abort', stop);
  await conversation.handle({ type: 'send', text: task });
  signal.removeEventListener('abort', stop);
  await conversation.close();
  signal.throwIfAborted();
  return { session: store.session, workspace, warnings };
}
