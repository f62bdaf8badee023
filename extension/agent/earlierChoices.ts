// Earlier releases kept each conversation's model and mode in the editor's workspace state. The journal takes them over.

import type * as vscode from 'vscode';
import type { ModelConfig } from '../../core/models/types';
import type { EarlierChoices } from '../../core/protocol/agent';
import type { Choices } from '../../core/session/types';
import { entriesOf } from '../models/entries';

type Stored = Omit<Choices, 'model'> & { model?: string };

const keyOf = (sessionId: string): string => `choices ${sessionId}`;

export function earlierChoices(state: vscode.Memento, sessionId: string): EarlierChoices | null {
  const stored = state.get<Stored>(keyOf(sessionId));
  return stored ? { ...stored, model: stored.model === undefined ? undefined : modelCalled(stored.model) } : null;
}

/** An id is an entry's provider, address and model as JSON, numbered if it is listed again. The entry may be gone. */
function modelCalled(id: string): ModelConfig | 'tour' {
  if (id === 'tour') return id;
  const [provider, baseUrl, model] = JSON.parse(id.replace(/ \d+$/, ''));
  return (
    entriesOf().find((entry) => entry.id === id)?.config ?? {
      provider: provider ?? undefined,
      baseUrl: baseUrl ?? undefined,
      model,
    }
  );
}

/** Version 0.1 kept one model and one plan switch for a whole workspace. The conversation that reopens gets them. */
export async function inheritChoices(state: vscode.Memento, sessionId: string): Promise<void> {
  const [model, planning] = [state.get<string>('chosenModel'), state.get<boolean>('planning')];
  if (model || planning) await state.update(keyOf(sessionId), { model, planning });
}
