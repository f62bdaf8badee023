// The one place that decides what may happen unasked, what needs the user's word, and what may not happen at all.

import type { Settings } from '../protocol/settings';
import type { Sandboxing, ToolKind } from '../session/types';
import type { Effect } from '../tools/tool';
import { judgeCommand } from '../workspace/exec/allowed';

const DIALECT = process.platform === 'win32' ? 'powershell' : 'posix';

const REFUSALS = {
  plan: 'Plan mode is on, so nothing can be changed, or run outside a sandbox, until the user leaves it.',
  untrusted: 'This workspace is not trusted, so nothing can be changed or run.',
};
const AFTER_REJECTION = 'An earlier call of this reply was rejected, and this one may depend on it.';
const LEAVES_SANDBOX = 'It would run outside the sandbox, with the network and all of your files.';

export type Ruling =
  /** With `cautions`, the user is warned instead of asked. */
  | { verdict: 'allow'; cautions: string[]; sandbox?: Sandboxing }
  /** `prefixes` are what "Always allow" would add to cover the call. */
  | { verdict: 'ask'; cautions: string[]; sandbox?: Sandboxing; prefixes?: string[] }
  | { verdict: 'refuse'; reason: string };

interface Circumstances {
  /** The user chose Accept all on an earlier call of the same reply. That covers ordinary writes only. */
  replyAccepted?: boolean;
  /** The user rejected an earlier call of the same reply. */
  replyRejected?: boolean;
  /** Why commands cannot be sandboxed here. */
  sandboxProblem?: string;
  /** The hosts that the user has already let this conversation reach. */
  allowedHosts?: ReadonlySet<string>;
}

/** What the mode and the allow rules make of one effect. */
interface Need {
  covered: boolean;
  /** Why the user is asked although the mode usually does not. */
  reason?: string;
  prefixes?: string[];
  sandbox?: Sandboxing;
}

export function rule(effects: Effect[], settings: Settings, circumstances: Circumstances = {}): Ruling {
  const needs = effects.map((effect) => needOf(effect, settings, circumstances));
  const sandbox = needs.find((need) => need.sandbox)?.sandbox;
  const reason = effects.map(({ kind }) => refusalOf(kind, settings, sandbox === 'readOnly')).find(Boolean);
  if (reason) return { verdict: 'refuse', reason };
  const cautions = effects.flatMap((effect) => ('cautions' in effect ? effect.cautions : []));
  if (circumstances.replyRejected && effects.some(({ kind }) => kind !== 'read')) cautions.push(AFTER_REJECTION);
  if (settings.approve === 'all') return { verdict: 'allow', cautions, sandbox };
  if (cautions.length === 0 && needs.every(({ covered }) => covered)) return { verdict: 'allow', cautions, sandbox };

  const prefixes = cautions.length > 0 ? [] : needs.flatMap((need) => need.prefixes ?? []);
  return {
    verdict: 'ask',
    cautions: [...cautions, ...needs.flatMap((need) => need.reason ?? [])],
    sandbox,
    prefixes: prefixes.length > 0 ? prefixes : undefined,
  };
}

/** How the mode wants commands to be confined. */
export function sandboxWanted({ approve, readOnly }: Settings): Sandboxing | undefined {
  if (readOnly) return readOnly === 'plan' ? 'readOnly' : undefined;
  return approve === 'auto' ? 'workspace' : undefined;
}

/** Why nothing of this kind may happen, whatever its details. `confined`: a command could only read. */
export function refusalOf(kind: ToolKind, { readOnly }: Settings, confined = false): string | undefined {
  const fitsPlanning = kind === 'web' || (kind === 'command' && confined);
  const onlyReads = kind === 'read' || (fitsPlanning && readOnly === 'plan');
  return readOnly && !onlyReads ? REFUSALS[readOnly] : undefined;
}

export function throwIfRefused(kind: ToolKind, settings: Settings): void {
  const reason = refusalOf(kind, settings);
  if (reason) throw new Error(reason);
}

function needOf(effect: Effect, settings: Settings, circumstances: Circumstances): Need {
  const { replyAccepted, sandboxProblem, allowedHosts } = circumstances;
  switch (effect.kind) {
    case 'read':
      return { covered: true };
    case 'write':
      return { covered: replyAccepted || settings.approve === 'edits' || settings.approve === 'auto' };
    case 'command':
      return needOfCommand(effect, settings, sandboxProblem);
    case 'web':
      if (allowedHosts?.has(effect.host)) return { covered: true };
      return { covered: false, reason: `Accepting lets this conversation fetch pages from ${effect.host}.` };
    case 'remote':
      return { covered: false };
  }
}

function needOfCommand(
  { command, unsandboxed }: Extract<Effect, { kind: 'command' }>,
  settings: Settings,
  sandboxProblem: string | undefined,
): Need {
  const sandbox = sandboxWanted(settings);
  if (sandbox && !sandboxProblem)
    return unsandboxed ? { covered: false, reason: LEAVES_SANDBOX } : { covered: true, sandbox };
  const reason = sandbox && `Auto mode asks, because there is no sandbox: ${sandboxProblem}`;
  return { ...judgeCommand(command, settings.allowedCommands, DIALECT), reason };
}
