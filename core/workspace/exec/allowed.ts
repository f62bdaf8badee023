// "Always allow": which commands a list of rules covers, and which rules to offer. Doubt means asking.
import { EXACT_MARK } from '../../protocol/settings';
import { prefixToOffer } from './offers';
import { type Dialect, parseCommand } from './parse';
import { holdsRisk } from './riskyWords';

const LONGEST_EXACT = 200;

export interface Verdict {
  covered: boolean;
  /** The rules that would cover the rest of the command. Absent if it is too long to make a rule of. */
  prefixes?: string[];
}

export function judgeCommand(command: string, allowed: string[], dialect: Dialect): Verdict {
  const exact = command.trim() + EXACT_MARK;
  if (allowed.includes(exact)) return { covered: true };
  const known = allowed.flatMap((prefix) => {
    const parsed = parseCommand(prefix, dialect);
    return parsed?.length === 1 ? parsed : [];
  });
  const open = parseCommand(command, dialect)?.filter((words) => !known.some((prefix) => covers(prefix, words)));
  if (open?.length === 0) return { covered: true };
  const prefixes = open?.map(coveringPrefix);
  if (prefixes?.every((prefix) => prefix !== undefined)) return { covered: false, prefixes: [...new Set(prefixes)] };
  return exact.length <= LONGEST_EXACT && !exact.includes('\n')
    ? { covered: false, prefixes: [exact] }
    : { covered: false };
}

function covers(prefix: string[], words: string[]): boolean {
  return prefix.every((word, at) => word === words[at]) && !holdsRisk(words, words.slice(prefix.length));
}

function coveringPrefix(words: string[]): string | undefined {
  const prefix = prefixToOffer(words);
  return prefix && covers(prefix.split(' '), words) ? prefix : undefined;
}
