import type { Reply } from '../../../core/session/types';
import type { Cut } from './cuts';
import type { Judgement } from './judge';

export interface Trial extends Judgement {
  cut: Cut;
  file?: string;
  warnings: string[];
  /** The model's own replies. */
  replies: Reply[];
}

const isJoined = ({ outcome }: Trial) => outcome === 'joined';
const isWarned = ({ warnings }: Trial) => warnings.length > 0;

const ROWS: [label: string, counts: (trial: Trial) => boolean][] = [
  ['Cuts', () => true],
  ['Joined cleanly', isJoined],
  ['… and the whole file parses and has every part', (trial) => isJoined(trial) && !trial.fault],
  ['… with a warning all the same', (trial) => isJoined(trial) && isWarned(trial)],
  ['Held: nothing written, the draft waits', ({ outcome }) => outcome === 'held'],
  ['Wrong, with a warning', (trial) => trial.outcome === 'wrong' && isWarned(trial)],
  ['Wrong, in silence', (trial) => trial.outcome === 'wrong' && !isWarned(trial)],
  ['Asked more than once, whatever the outcome', ({ replies }) => replies.length > 1],
];

export function describeTrial(trial: Trial): string {
  const { cut, outcome, fault, replies } = trial;
  const remarks = [fault, isWarned(trial) && 'warned', replies.length > 1 && `${replies.length} replies`];
  return `${`${cut.path} at ${cut.draft.length}`.padEnd(22)}${[outcome, ...remarks.filter(Boolean)].join('; ')}`;
}

/** `rewriting`: the output tokens that the cleanly joined files would take if each were written again whole. */
export function report(trials: Trial[], rewriting: number | undefined): string {
  const resuming = outputTokens(trials.filter(isJoined));
  const rows: [string, number][] = [
    ...ROWS.map(([label, counts]) => [label, trials.filter(counts).length]),
    ['Output tokens, all cuts', outputTokens(trials)],
    ['Output tokens, clean joins', resuming],
    ['… saved against writing those files again', rewriting - resuming],
  ];
  const lines = rows.map(([label, count]) => `| ${label} | ${Number.isNaN(count) ? 'not reported' : count} |`);
  return ['| Resumes | Count |', '|---|---|', ...lines].join('\n');
}

function outputTokens(trials: Trial[]): number {
  return trials.flatMap(({ replies }) => replies).reduce((sum, { usage }) => sum + (usage?.output ?? Number.NaN), 0);
}
