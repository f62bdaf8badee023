// The one place that decides what may happen unasked, what needs the user's word, and what may not happen at all.

import { coversHost } from '../protocol/hostRules';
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

/** What the answer "Always" would add to cover a call, and to which setting. Hosts are remembered by project. */
export interface Always {
  list: 'allowedCommands' | 'unsandboxedCommands' | 'allowedTools' | 'hosts';
  rules: string[];
}

export type Ruling =
  /** With `cautions`, the user is warned instead of asked. */
  | { verdict: 'allow'; cautions: string[]; sandbox?: Sandboxing }
  | { verdict: 'ask'; cautions: string[]; sandbox?: Sandboxing; always?: Always }
  | { verdict: 'refuse'; reason: string };

interface Circumstances {
  /** The user chose Accept all on an earlier call of the same reply. That covers ordinary writes only. */
  replyAccepted?: boolean;
  /** The user rejected an earlier call of the same reply. */
  replyRejected?: boolean;
  /** A hook can stand in for an ordinary approval, or call for one. */
  byHook?: 'allow' | 'ask';
  /** Why commands cannot be sandboxed here. */
  sandboxProblem?: string;
  /** The rules for the hosts that this conversation may reach. */
  allowedHosts?: string[];
}

/** What the mode and the allow rules make of one effect. */
interface Need {
  covered: boolean;
  /** Why the user is asked although the mode usually does not. */
  reason?: string;
  always?: Always;
  sandbox?: Sandboxing;
}

export function rule(effects: Effect[], settings: Settings, circumstances: Circumstances = {}): Ruling {
  const needs = effects.map((effect) => needOf(effect, settings, circumstances));
  const sandbox = needs.find((need) => need.sandbox)?.sandbox;
  const reason = effects.map(({ kind }) => refusalOf(kind, settings, sandbox === 'readOnly')).find(Boolean);
  if (reason) return { verdict: 'refuse', reason };
  const cautions = effects.flatMap((effect) => ('cautions' in effect ? effect.cautions : []));
  if (circumstances.replyRejected && effects.some(({ kind }) => kind !== 'read')) cautions.push(AFTER_REJECTION);
  if (circumstances.byHook === 'ask')
    return { verdict: 'ask', cautions: [...cautions, 'A hook wants you to decide.'], sandbox };
  // Plan mode is picked for its care, so whatever mode it was entered from, a secret is not read unasked.
  const isCareful = settings.readOnly !== undefined && cautions.length > 0;
  if (settings.approve === 'all' && !isCareful) return { verdict: 'allow', cautions, sandbox };
  if (
    cautions.length === 0 &&
    needs.every(({ covered, reason }) => covered || (circumstances.byHook === 'allow' && !reason))
  )
    return { verdict: 'allow', cautions, sandbox };

  return {
    verdict: 'ask',
    cautions: [...cautions, ...needs.flatMap((need) => need.reason ?? [])],
    sandbox,
    always: cautions.length > 0 ? undefined : needs.find((need) => need.always)?.always,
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
  const { replyAccepted, sandboxProblem, allowedHosts = [] } = circumstances;
  switch (effect.kind) {
    case 'read':
      return { covered: true };
    case 'write':
      return { covered: replyAccepted || settings.approve === 'edits' || settings.approve === 'auto' };
    case 'command':
      return needOfCommand(effect, settings, sandboxProblem);
    case 'web':
      if (coversHost(allowedHosts, effect.host)) return { covered: true };
      return {
        covered: false,
        reason: `Accepting lets this conversation reach ${effect.host}.`,
        always: { list: 'hosts', rules: [effect.host] },
      };
    case 'remote':
      return {
        covered: settings.allowedTools.includes(effect.tool),
        always: { list: 'allowedTools', rules: [effect.tool] },
      };
  }
}

function needOfCommand(
  { command, unsandboxed }: Extract<Effect, { kind: 'command' }>,
  settings: Settings,
  sandboxProblem: string | undefined,
): Need {
  const sandbox = sandboxWanted(settings);
  const judge = (list: 'allowedCommands' | 'unsandboxedCommands'): Need => {
    const { covered, prefixes } = judgeCommand(command, settings[list], DIALECT);
    return { covered, always: prefixes && { list, rules: prefixes } };
  };
  const outside = judge('unsandboxedCommands');
  if (sandbox === 'workspace' && outside.covered) return outside;
  if (sandbox && !sandboxProblem)
    return unsandboxed ? { ...outside, covered: false, reason: LEAVES_SANDBOX } : { covered: true, sandbox };
  return {
    ...judge('allowedCommands'),
    reason: sandbox && `Auto mode asks, because there is no sandbox: ${sandboxProblem}`,
  };
}
