// Reasoning effort, in the terms that a model takes.
import { EFFORTS, type Effort } from '../../session/choices';

const BUDGETS: Record<Effort, number> = {
  none: 0,
  minimal: 1_024,
  low: 2_048,
  medium: 8_192,
  high: 16_384,
  xhigh: 24_576,
  max: 24_576,
};

/** The next level up that is on offer, or else the highest. Undefined if none is. */
export function nearestEffort<Level extends Effort>(wanted: Effort, offered: readonly Level[]): Level | undefined {
  return offered.find((level) => EFFORTS.indexOf(level) >= EFFORTS.indexOf(wanted)) ?? offered.at(-1);
}

/** For the models that take a number of tokens. */
export function thinkingBudget(effort: Effort): number {
  return BUDGETS[effort];
}
