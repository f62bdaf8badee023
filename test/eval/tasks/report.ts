import type { HoldfastEvent } from '../../../core/service/events';

export interface Trial {
  job: string;
  passed: boolean;
  events: HoldfastEvent[];
}

export const repliesOf = ({ events }: Trial) => events.filter((event) => event.type === 'reply');
const callsOf = ({ events }: Trial) => events.filter((event) => event.type === 'call');

/** A test that ran and failed is an answer, not a refusal. */
const refusedOf = (trial: Trial) => callsOf(trial).filter(({ status }) => status !== 'done');
const respeltOf = (trial: Trial) => callsOf(trial).filter(({ respelt }) => respelt);
const exitedWell = ({ events }: Trial) => events.some((event) => event.type === 'end' && event.exitCode === 0);

const tokensOf = (trial: Trial, kind: 'input' | 'output') =>
  repliesOf(trial).reduce((sum, { usage }) => sum + (usage?.[kind] ?? 0), 0);

const ROWS: [label: string, count: (trial: Trial) => number | boolean][] = [
  ['Tasks', () => 1],
  ['Passed', ({ passed }) => passed],
  ['Failed, though the command exited with 0', (trial) => !trial.passed && exitedWell(trial)],
  ['Tasks without a call', (trial) => callsOf(trial).length === 0],
  ['Requests', (trial) => repliesOf(trial).length],
  ['… that the server failed', (trial) => repliesOf(trial).filter(({ ending }) => ending.kind === 'failed').length],
  ['Calls', (trial) => callsOf(trial).length],
  ['… refused', (trial) => refusedOf(trial).length],
  ['… respelt', (trial) => respeltOf(trial).length],
  ['Input tokens, cached or not', (trial) => tokensOf(trial, 'input')],
  ['Output tokens', (trial) => tokensOf(trial, 'output')],
];

export function describeTrial(trial: Trial): string {
  const counts = [
    `requests: ${repliesOf(trial).length}`,
    `calls: ${callsOf(trial).length}`,
    `refused: ${refusedOf(trial).length}`,
    `respelt: ${respeltOf(trial).length}`,
  ];
  return `${trial.job.padEnd(22)}${trial.passed ? 'passed' : 'failed'}; ${counts.join(', ')}`;
}

export function report(trials: Trial[]): string {
  const total = (count) => trials.reduce((sum, trial) => sum + Number(count(trial)), 0);
  return ['| Tasks | Count |', '|---|---|', ...ROWS.map(([label, count]) => `| ${label} | ${total(count)} |`)].join(
    '\n',
  );
}
