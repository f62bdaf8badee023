// Patterns for markup that streams. Unlike a regular expression, one can also tell that it needs more text.

/**
 * Parts that follow each other. A list is a choice, and its first fit wins. In a part, a space stands for any blanks
 * or none, NAME for a tool's name, KEY for a name without a colon, and WORD for a word or none. A match ends at
 * STOP, and what follows that is only looked at.
 */
export type Parts = (string | string[])[];

/** A step is literal text, or a run of characters of one kind. */
type Step = string | Run;

interface Run {
  characters: RegExp;
  field?: 'name' | 'word';
}

/** Every way to choose among the parts, in order. */
export type Pattern = Step[][];

export interface Match {
  name: string;
  word: string;
  /** Where the name begins. */
  nameAt: number;
  end: number;
}

/** More text could still make it a match. */
export type Undecided = 'undecided';

const STOP = 'STOP';
/** Each is bounded, and so is the text that a pattern can leave undecided. */
const RUNS = new Map<string, Run>([
  [' ', { characters: /\s{0,64}/y }],
  ['NAME', { characters: /[\w.:/-]{1,128}/y, field: 'name' }],
  ['KEY', { characters: /[\w.-]{1,128}/y, field: 'name' }],
  ['WORD', { characters: /\w{0,32}/y, field: 'word' }],
]);

export function pattern(...parts: Parts): Pattern {
  const spellings = parts.reduce<string[]>(
    (starts, part) => starts.flatMap((start) => [part].flat().map((choice) => start + choice)),
    [''],
  );
  return spellings.map((spelling) =>
    spelling
      .split(/( |NAME|KEY|WORD|STOP)/)
      .filter(Boolean)
      .map((piece) => RUNS.get(piece) ?? piece),
  );
}

/** Once it is decided, more text does not change the answer. So where the chunks fall changes nothing. */
export function matchAt(choices: Pattern, text: string, at = 0): Match | Undecided | undefined {
  for (const steps of choices) {
    const [first] = steps;
    if (typeof first === 'string' && at < text.length && first.charAt(0) !== text.charAt(at)) continue;
    const match = matchSteps(steps, text, at);
    if (match) return match;
  }
  return undefined;
}

/** Up to `length` characters that a match can begin with, for a pattern that begins with literal text. */
export function beginningsOf(choices: Pattern, length: number): string[] {
  return choices.map(([first]) => String(first).slice(0, length));
}

function matchSteps(steps: Step[], text: string, from: number): Match | Undecided | undefined {
  const match = { name: '', word: '', nameAt: from, end: from };
  let at = from;
  let stop: number | undefined;
  for (const step of steps) {
    if (step === STOP) stop = at;
    else if (typeof step === 'string') {
      const isCutShort = at + step.length > text.length;
      if (!text.startsWith(step, at)) return isCutShort && step.startsWith(text.slice(at)) ? 'undecided' : undefined;
      at += step.length;
    } else {
      step.characters.lastIndex = at;
      const run = step.characters.exec(text)?.[0];
      if (at + (run?.length ?? 0) === text.length) return 'undecided';
      if (run === undefined) return undefined;
      if (step.field) match[step.field] = run;
      if (step.field === 'name') match.nameAt = at;
      at += run.length;
    }
  }
  return { ...match, end: stop ?? at };
}
