// How a call begins in the models' own markup: Hermes JSON, Qwen XML or bare JSON.

/** Pieces of a pattern that each match one step, so that the same list can tell an opening and the start of one. */
type Steps = string[];

export const MAX_OPENING_LENGTH = 256;

const GAP = '\\s{0,32}';
const NAME = '([\\w.:/-]{1,128})';

const literal = (text: string): Steps => [...text].map((character) => character.replace(/[{}]/, '\\$&'));
const spaced = (...parts: Steps[]): Steps => parts.flatMap((part, index) => (index > 0 ? [GAP, ...part] : part));

const XML_HEAD = [...literal('<function='), NAME, '>'];
const JSON_HEADS = ['arguments', 'parameters'].map((key) =>
  spaced(literal('{'), literal('"name"'), [':'], ['"', NAME, '"'], [','], literal(`"${key}"`), [':'], ['(?=\\{)']),
);
const TAGS = ['<tool_call>', '<tools>', '<function_call>'].map(literal);
const FENCE = [...literal('```'), '\\w{0,16}', '\\r?', '\\n'];

const anyOf = (patterns: Steps[]): string => `(?:${patterns.map((steps) => steps.join('')).join('|')})`;
const HEAD = new RegExp(anyOf([XML_HEAD, ...JSON_HEADS]));

/** They are large, and most replies hold nothing that could open a call, so they are built on first use. */
let openingPatterns: { whole: RegExp; begun: RegExp } | undefined;

function buildOpeningPatterns(): { whole: RegExp; begun: RegExp } {
  const unfenced = [XML_HEAD, ...JSON_HEADS].flatMap((head) => [head, ...TAGS.map((tag) => spaced(tag, head))]);
  const openings = [...unfenced, ...unfenced.map((opening) => spaced(FENCE, opening))];
  const starts = openings.map((steps) => steps.map((step) => `(?:${step}|$)`));
  return { whole: new RegExp(`^${anyOf(openings)}`), begun: new RegExp(`^${anyOf(starts)}$`) };
}

/** The part of an opening that names the tool. The arguments begin at `end`. */
export interface Head {
  name: string;
  isXml: boolean;
  start: number;
  end: number;
}

export function findHead(text: string): Head | undefined {
  const match = HEAD.exec(text);
  if (!match) return undefined;
  const [markup, xmlName, ...jsonNames] = match;
  const name = xmlName ?? jsonNames.join('');
  return { name, isXml: xmlName !== undefined, start: match.index, end: match.index + markup.length };
}

/** The call that `text` opens with, inside any tag or fence. It is `undecided` while more text could make it one. */
export function openingOf(text: string): Head | 'undecided' | undefined {
  const start = text.slice(0, MAX_OPENING_LENGTH);
  openingPatterns ??= buildOpeningPatterns();
  if (openingPatterns.whole.test(start)) return findHead(start);
  return start.length < MAX_OPENING_LENGTH && openingPatterns.begun.test(start) ? 'undecided' : undefined;
}
