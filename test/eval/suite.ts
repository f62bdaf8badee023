// What every suite shares: the model under test, and the real agent in a workspace that is thrown away.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createHoldfast } from '../../core/index';
import type { Model } from '../../core/models/types';
import type { Settings } from '../../core/protocol/settings';
import { findCall } from '../../core/session/selectors';
import type { Session } from '../../core/session/types';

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
  const holdfast = createHoldfast({
    home: join(folder, 'data'),
    roots: [workspace],
    settings: () => ({ ...settings, approve: 'edits', onCutOff: 'continue', allowedCommands: [] }),
    models: () => [{ provider: 'openai-compatible', model: model.name }],
    connect: async () => model,
  });
  const warnings: string[] = [];
  const conversation = await holdfast.open({
    onRequest({ id, callId }) {
      const { approval, description } = findCall(conversation.session, callId);
      const accepted = approval.diff !== undefined && [path, join(workspace, path)].includes(description.locations[0]);
      if (accepted) warnings.push(...approval.cautions);
      conversation.send({ type: 'answer', requestId: id, choice: accepted ? 'accept' : 'reject' });
    },
  });

  const stop = () => conversation.send({ type: 'stop' });
  signal.addEventListener('abort', stop);
  await conversation.send({ type: 'send', text: task });
  signal.removeEventListener('abort', stop);
  await holdfast.close();
  signal.throwIfAborted();
  return { session: conversation.session, workspace, warnings };
}
