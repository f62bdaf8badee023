// The one place that decides what may happen unasked, what needs the user's word, and what may not happen at all.
import type { Settings } from '../protocol/settings';
import type { ToolKind } from '../protocol/tools';
import type { Effect } from '../tools/tool';
import { judgeCommand } from '../workspace/exec/allowed';

const DIALECT = process.platform === 'win32' ? 'powershell' : 'posix';

const REFUSALS = {
  plan: 'Plan mode is on, so nothing can be changed or run until the user leaves it.',
  untrusted: 'This workspace is not trusted, so nothing can be changed or run.',
};

export type Ruling =
  /** With `cautions`, the user is warned instead of asked. */
  | { verdict: 'allow'; cautions: string[] }
  /** `prefixes` are what "Always allow" would add to cover the call. */
  | { verdict: 'ask'; cautions: string[]; prefixes?: string[] }
  | { verdict: 'refuse'; reason: string };

/** `replyAccepted`: the user chose Accept all on an earlier call of the same reply. That covers ordinary writes only. */
export function rule(effects: Effect[], settings: Settings, { replyAccepted = false } = {}): Ruling {
  const reason = effects.map(({ kind }) => refusalOf(kind, settings)).find(Boolean);
  if (reason) return { verdict: 'refuse', reason };
  const cautions = effects.flatMap((effect) => ('cautions' in effect ? effect.cautions : []));
  if (settings.approve === 'all') return { verdict: 'allow', cautions };
  if (cautions.length > 0) return { verdict: 'ask', cautions };

  const needs = effects.map((effect) => needOf(effect, replyAccepted ? { ...settings, approve: 'edits' } : settings));
  if (needs.every(({ covered }) => covered)) return { verdict: 'allow', cautions };
  const prefixes = needs.flatMap((need) => need.prefixes ?? []);
  return { verdict: 'ask', cautions, prefixes: prefixes.length > 0 ? prefixes : undefined };
}

/** Why nothing of this kind may happen, whatever its details. */
export function refusalOf(kind: ToolKind, { readOnly }: Settings): string | undefined {
  return kind !== 'read' && readOnly ? REFUSALS[readOnly] : undefined;
}

export function throwIfRefused(kind: ToolKind, settings: Settings): void {
  const reason = refusalOf(kind, settings);
  if (reason) throw new Error(reason);
}

/** Whether the mode or an allow rule covers an ordinary effect. */
function needOf(effect: Effect, { approve, allowedCommands }: Settings): { covered: boolean; prefixes?: string[] } {
  switch (effect.kind) {
    case 'read':
      return { covered: true };
    case 'write':
      return { covered: approve === 'edits' };
    case 'command':
      return judgeCommand(effect.command, allowedCommands, DIALECT);
    case 'remote':
      return { covered: false };
  }
}
