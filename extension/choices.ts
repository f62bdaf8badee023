import type * as vscode from 'vscode';
import type { ApprovalMode, Mode } from '../core/protocol/settings';
import type { Effort } from '../core/session/choices';
import { readSettings } from './settings';

/** The value of `Chosen.model` that selects the scripted tour. */
export const TOUR = 'tour';

interface Chosen {
  /** The identity of a configured model, or `TOUR`. */
  model?: string;
  /** It stays while planning, so that leaving plan mode never leads to a looser mode than before. */
  approve?: ApprovalMode;
  planning?: boolean;
  effort?: Effort;
}

/**
 * The model and the mode picked for each conversation. What was not picked follows the user's settings.
 * They are in the editor's own state, which no file of a workspace and no journal can set.
 */
export class Choices {
  constructor(
    private readonly state: vscode.Memento,
    private readonly changed: () => void,
  ) {}

  of(sessionId: string): Chosen {
    return this.state.get<Chosen>(keyOf(sessionId), {});
  }

  mode(sessionId: string): Mode {
    const { planning, approve } = this.of(sessionId);
    return planning ? 'plan' : (approve ?? readSettings().approve);
  }

  setMode(sessionId: string, mode: Mode): Promise<void> {
    return this.set(sessionId, mode === 'plan' ? { planning: true } : { planning: false, approve: mode });
  }

  togglePlan(sessionId: string): Promise<void> {
    return this.set(sessionId, { planning: !this.of(sessionId).planning });
  }

  async set(sessionId: string, chosen: Chosen): Promise<void> {
    // It is in force at once; only storing it takes a moment.
    const stored = this.state.update(keyOf(sessionId), { ...this.of(sessionId), ...chosen });
    this.changed();
    await stored;
  }

  /** An entry's identity changes when it is edited, and its conversations must not fall back to another model. */
  async renameModels(newIds: ReadonlyMap<string | undefined, string>): Promise<void> {
    for (const key of this.state.keys().filter((name) => name.startsWith(keyOf('')))) {
      const chosen = this.state.get<Chosen>(key, {});
      const model = newIds.get(chosen.model);
      if (model && model !== chosen.model) await this.state.update(key, { ...chosen, model });
    }
    this.changed();
  }

  async forget(sessionId: string): Promise<void> {
    await this.state.update(keyOf(sessionId), undefined);
  }

  /** Version 0.1 kept one model and one plan switch for a whole workspace. The conversation that reopens gets them. */
  async inherit(sessionId: string): Promise<void> {
    const model = this.state.get<string>('chosenModel');
    const planning = this.state.get<boolean>('planning');
    if (model || planning) await this.set(sessionId, { model, planning });
  }
}

function keyOf(sessionId: string): string {
  return `choices ${sessionId}`;
}
