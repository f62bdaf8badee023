// What a server's refusals taught about one model, so that the next turn is not refused for the same reason.

import { fieldsOf, isCount } from '../json';
import type { Limits, ModelConfig, ModelMemory } from '../types';
import type { ReportedLimits } from './adapter';

/**
 * A server objects to a limit that is too large and never to one that is too small, so only forgetting finds out that
 * it has grown. Forgetting costs one refused request an hour.
 */
const KEPT_MS = 60 * 60 * 1000;
export const LIMIT_NAMES = ['window', 'output'] as const;

interface Subject {
  config: ModelConfig;
  dialect: Record<string, unknown>;
  limits: Limits;
  reported: ReportedLimits;
}

/** Applies what is remembered to the limits and the dialect. Returns a function that stores any change. */
export function recallLessons(memory: ModelMemory, subject: Subject): (answered: boolean) => void {
  const { config, dialect, limits, reported } = subject;
  const key = JSON.stringify([config.provider, config.baseUrl, config.model]);
  // When the user's settings or the server's own report change, the lessons are about a set-up that is gone.
  const { contextLength, maxOutputTokens, effort, temperature, baseModel } = config;
  const chosen = [contextLength, maxOutputTokens, effort, temperature, baseModel];
  const setUp = JSON.stringify([...chosen, reported.window, reported.output]);
  const stored = fieldsOf(memory.recall(key));
  const recalled = stored.setUp === setUp && isFresh(stored.since) ? stored : {};

  for (const name of LIMIT_NAMES) {
    const tokens = fieldsOf(recalled.limits)[name];
    if (isCount(tokens) && limits[name].source !== 'user') limits[name] = { tokens, source: 'server' };
  }
  if (isCount(recalled.guess) && limits.window.source !== 'user') {
    limits.window = { tokens: recalled.guess, source: 'guessed' };
  }
  for (const [name, value] of Object.entries(fieldsOf(recalled.dialect))) {
    if (Object.hasOwn(dialect, name) && typeof value === typeof dialect[name]) dialect[name] = value;
  }

  let { since } = recalled;
  const tried = (): object => ({
    dialect: { ...dialect },
    guess: limits.window.source === 'guessed' ? limits.window.tokens : undefined,
  });
  let proven = tried();
  const lessons = (): object => ({ limits: limitsFromServer(limits), ...proven });
  let known = JSON.stringify(lessons());
  return (answered) => {
    // A dialect or a window that was refused too has taught nothing.
    if (answered) proven = tried();
    if (JSON.stringify(lessons()) === known) return;
    known = JSON.stringify(lessons());
    // A new lesson does not make the older ones last longer.
    since ??= Date.now();
    memory.remember(key, { setUp, since, ...lessons() });
  };
}

function isFresh(since: unknown): boolean {
  return typeof since === 'number' && since <= Date.now() && Date.now() - since < KEPT_MS;
}

function limitsFromServer(limits: Limits): Record<string, number> {
  const names = LIMIT_NAMES.filter((name) => limits[name].source === 'server');
  return Object.fromEntries(names.map((name) => [name, limits[name].tokens]));
}

// The one way to learn from a refusal: a server's complaint changes a dialect, and the request is sent again.

export interface Lesson {
  complaint: RegExp;
  /** False if the dialect was like that already. */
  learn(): boolean;
}

/** Lessons that change `dialect` in place. */
export function lessonsFor<Dialect extends object>(
  dialect: Dialect,
  table: [complaint: RegExp, change: Partial<Dialect>][],
): Lesson[] {
  return table.map(([complaint, change]) => ({
    complaint,
    learn() {
      const before = JSON.stringify(dialect);
      return JSON.stringify(Object.assign(dialect, change)) !== before;
    },
  }));
}

/** Applies the first lesson that fits and changes something. It leaves `untried`, so the corrections come to an end. */
export function learnFrom(said: string, untried: Set<Lesson>): boolean {
  const lesson = [...untried].find(({ complaint, learn }) => complaint.test(said) && learn());
  return lesson !== undefined && untried.delete(lesson);
}
