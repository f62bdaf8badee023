// What the command asks on a terminal.

import { describeSize } from '../../base/text';
import type { Intent } from '../../protocol/intents';
import { describeRules, type Settings } from '../../protocol/settings';
import type { Draft } from '../../salvage/types';
import { parseArgs } from '../../session/parseArgs';
import type { Approval, DiffLine, ToolCall } from '../../session/types';
import { builtInFaces, subjectOf } from '../../tools/toolbox';
import { ask, hasTerminal, printLine } from './terminal';

const LAST_LINES = 5;
const MARKS: Record<DiffLine['kind'], string> = { added: '+', removed: '-', context: ' ', gap: '…' };

/** "Always" adds to the allow rules in `settings`, which the host answers with for the rest of the run. */
export async function askApproval(call: ToolCall, approval: Approval, settings: Settings): Promise<Intent> {
  const { cautions, diff, prefixes } = approval;
  if (!hasTerminal()) {
    const reason = [...cautions, 'It needs approval, and there is no terminal to ask on (see --approve).'].join(' ');
    return { type: 'reject', callId: call.id, reason };
  }
  const parsed = parseArgs(call.args);
  const { path, command, cwd } = parsed.ok ? parsed.args : {};
  const lines = diff
    ? [
        `${call.name} ${path ?? subjectOf(call.args)} (+${diff.added} -${diff.removed})`,
        ...diff.lines.map(({ kind, text }) => `  ${MARKS[kind]}${text}`),
      ]
    : [
        `${call.name} ${builtInFaces[call.name]?.kind === 'command' ? `${cwd ? `(in ${cwd}) ` : ''}${command}` : call.args}`,
      ];
  printLine([...lines, ...cautions].join('\n'));
  const always = prefixes ? `, a: always ${describeRules(prefixes)} in this run` : '';
  const answer = await ask(`Allow it? [y/N${always}, or say what to do instead] `);
  if (prefixes && /^a(lways)?$/i.test(answer)) settings.allowedCommands.push(...prefixes);
  else if (!/^y(es)?$/i.test(answer)) {
    return { type: 'reject', callId: call.id, reason: /^(?:no?|a|always|)$/i.test(answer) ? undefined : answer };
  }
  return { type: 'accept', callId: call.id };
}

/** Undefined leaves the draft waiting. `block` is why Continue is not on offer. */
export async function askAboutDraft(
  draft: Draft,
  block: string | undefined,
): Promise<'continue' | 'discard' | 'keep' | undefined> {
  if (!hasTerminal()) return undefined;
  const lastLines = draft.text.slice(-1_000).split('\n').slice(-LAST_LINES);
  const heading = `${draft.path} is ${draft.whole ? 'whole' : 'unfinished'} (${describeSize(draft.text)}). ${draft.reason} Nothing has been written.`;
  printLine([heading, ...lastLines.map((line) => `  │ ${line}`), block ?? ''].join('\n').trimEnd());
  const choices = block ? (['discard', 'keep'] as const) : (['continue', 'discard', 'keep'] as const);
  const answer = (await ask(`${choices.join(', ')}, or Enter to decide later? `)).toLowerCase();
  return answer ? choices.find((choice) => choice.startsWith(answer)) : undefined;
}
