// What speaks against a join, whatever slip led to it: the joined text has something that the file has nowhere else.
import { countOf } from '../base/text';
import { overlaps, squeeze } from './align';
import { periodAtEnd } from './anchor';
import { trailingOff } from './losses';
import { changesIndentation } from './spacing';
import type { Suspicion } from './types';
import { isMarkdown } from './wrapping';

const NEAR = 200;
/** A shorter text often ends one line and begins the next. */
const TELLING_ACROSS_LINES = 8;
const FENCE = /^ {0,3}(?:```(?!``)|~~~(?!~~)).*/gm;
const TAG = /<(\/?)([a-z][\w:.-]*)(?: [^<>\n]*)?>|<[|｜][^<>\n]{1,40}>/gi;
/** A sentence at the margin, with none of the signs of code. */
const sentences = (): RegExp =>
  /^\p{Lu}\p{Ll}*(?:(?:[ ,'’-]+[\p{L}\p{N}`./]+){2,}:|(?:[ ,'’-]+[\p{L}\p{N}`./]+)*[.!])\r?$/gmu;
/** Words about the reply, and not about what the file is about. In prose, nothing else tells chat from text. */
const ABOUT_THE_REPLY = new RegExp(
  [
    "here(?:'s| is| are) the (?:rest|remain|continu)",
    '(?:continu(?:ing|ed|ation)|resuming|picking up) (?:from|where|again|here|below)',
    String.raw`^\W*continu(?:ing|ed)\W*$`,
    '(?:file|document|code|draft) is (?:now )?(?:complete|finished|done)',
    "that(?: completes| finishes| is all|'s all)",
    'let me know|i hope this|was cut off',
    '^(?:all )?done[.!]$',
  ].join('|'),
  'im',
);

export interface Evidence {
  slip: Suspicion;
  /** The text that shows it. */
  quote?: string;
}

export interface Joining {
  path: string;
  draft: string;
  append: string;
  /** More is to come, so the end of `append` is not the end of the file. */
  unfinished: boolean;
}

export function evidenceAgainst(joining: Joining): Evidence | undefined {
  const { path, draft, append } = joining;
  const stray = strayText(joining) ?? closingRemarkAcrossSeam(joining);
  if (stray) return stray;
  if ([doublesText, breaksWord, breaksPattern].some((finds) => finds(draft, append))) return { slip: 'uneven' };
  return !isProse(path) && changesIndentation(draft, append) ? { slip: 'spacing' } : undefined;
}

/** The cut may have fallen inside a remark after the file's end, so that neither half shows what it is. */
function closingRemarkAcrossSeam(joining: Joining): Evidence | undefined {
  const { draft, append } = joining;
  const start = draft.lastIndexOf('\n') + 1;
  const lastLines = draft.slice(start) + append;
  if (start === 0 || lastLines.length > NEAR || draft.includes('```', start)) return undefined;
  return strayText({ ...joining, draft: draft.slice(0, start), append: lastLines });
}

function strayText(joining: Joining): Evidence | undefined {
  const { draft, append } = joining;
  const foreign = strayFence(joining) ?? strayTag(joining) ?? lineOfChat(joining);
  if (foreign) return { slip: 'foreign', quote: foreign.slice(0, NEAR) };
  const remark = trailingOff(append, draft, joining.unfinished);
  return remark ? { slip: 'trailsOff', quote: remark } : undefined;
}

function strayFence({ path, draft, append, unfinished }: Joining): string | undefined {
  const [opening] = /^```(?!``).*/.exec(append.trimStart()) ?? [];
  const fences = append.match(FENCE) ?? [];
  const endsInFence = append.trimEnd().endsWith('```');
  if (!isMarkdown(path) && !draft.includes('```')) {
    return (
      opening ??
      fences.find((line) => line.includes('`')) ??
      (endsInFence && countOf('```', append) === 1 ? '```' : undefined)
    );
  }
  const isInLine = append.startsWith('```') && !/(?:^|\n)[ \t>]*`*$/.test(draft.slice(-NEAR));
  if (isInLine || (opening && endsInFence && !draft.includes('```'))) return opening;
  // The file's own fences come in pairs, of which only the first names a language.
  const earlier = ((draft + append).match(FENCE)?.length ?? 0) - fences.length;
  const opensTwice = fences.find((line, index) => (earlier + index) % 2 === 1 && /^ *```\w/.test(line));
  return opensTwice ?? (!unfinished && (earlier + fences.length) % 2 === 1 ? fences.at(-1) : undefined);
}

/** A tag at the edge of a line that closes nothing, or that stands round the new text of a file without tags. */
function strayTag({ draft, append }: Joining): string | undefined {
  const whole = draft + append;
  const start = append.length - append.trimStart().length;
  const judged = new Set<string>();
  for (const { 0: tag, 1: closes, 2: name, index } of append.matchAll(TAG)) {
    const endsLine = /^[ \t]*(?:\r?\n|$)/.test(append.slice(index + tag.length, index + tag.length + NEAR));
    if (!(index === start || endsLine || append[index - 1] === '\n') || judged.has(tag)) continue;
    judged.add(tag);
    const wraps = index === start && !closes && draft.search(TAG) < 0 && append.trimEnd().endsWith(`</${name}>`);
    const isStray = name === undefined || wraps || (closes && !whole.includes(`<${name}`));
    if (isStray && !draft.includes(tag)) return tag;
  }
  return undefined;
}

function lineOfChat({ path, draft, append }: Joining): string | undefined {
  const lines = append.split('\n').flatMap((line) => line.trim() || []);
  const atEdge = [...lines.slice(0, 2), ...lines.slice(-2)].find((line) => ABOUT_THE_REPLY.test(line.slice(0, NEAR)));
  if (atEdge && !ABOUT_THE_REPLY.test(draft)) return atEdge;
  if (isProse(path)) return undefined;
  const whole = draft + append;
  const [first] = whole.matchAll(sentences());
  const isNew = first !== undefined && first.index >= draft.length;
  return isNew && !isInStringOrComment(whole.slice(0, first.index)) ? first[0] : undefined;
}

function isInStringOrComment(before: string): boolean {
  const isInString = ['"""', "'''", '`'].some((quote) => countOf(quote, before) % 2 === 1);
  return isInString || before.lastIndexOf('/*') > before.lastIndexOf('*/');
}

function isProse(path: string): boolean {
  return isMarkdown(path) || /(?:\.(?:te?xt|rst|adoc|tex|org|html?|xml)|(?:^|\/)[A-Z]{4,})$/.test(path);
}

/** The new text begins by repeating the last word or words of the draft. */
function doublesText(draft: string, append: string): boolean {
  const [end, start] = [draft.slice(-NEAR).trimEnd(), append.slice(0, NEAR).trimStart()];
  const isOneLine = !/\n\s*$/.test(draft.slice(-NEAR)) && !/^\s*\n/.test(append.slice(0, NEAR));
  const [firstWord = ''] = /^[\p{L}\p{N}_]*/u.exec(start) ?? [];
  const isOnlyHere = (text: string): boolean => countOf(squeeze(text), squeeze(draft + append)) === 1;
  return overlaps(end, start).some((length) => {
    const repeated = end.slice(-length);
    const startsWord = /^\p{L}/u.test(repeated) && !/[\p{L}\p{N}_]$/u.test(end.slice(0, -length));
    if (!startsWord || (!isOneLine && length < TELLING_ACROSS_LINES)) return false;
    if (length > 1) return isOnlyHere(repeated + repeated);
    return draft.endsWith(repeated) && hasWord(draft, firstWord) && isOnlyHere(repeated + firstWord);
  });
}

/** White space has come into a word at the seam, or has gone from between two. */
function breaksWord(draft: string, append: string): boolean {
  const left = /[\p{L}\p{N}_]+$/u.exec(draft.slice(-NEAR))?.[0];
  const [start, gap, right] = /^(\s*)([\p{L}\p{N}_]+)/u.exec(append.slice(0, NEAR)) ?? [];
  if (!left || !start || !right) return false;
  const others = `${draft.slice(0, -left.length)}\0${append.slice(start.length)}`;
  const [isOneWord, areTwoWords] = [hasWord(others, left + right), hasWord(others, String.raw`${left}\s+${right}`)];
  if (gap === '') return areTwoWords && !isOneWord;
  const isFragment = /^\r?\n\p{Ll}/u.test(start) && !hasWord(others, left) && !hasWord(others, right);
  return !areTwoWords && (isOneWord || isFragment);
}

function hasWord(text: string, pattern: string): boolean {
  return new RegExp(String.raw`(?<![\p{L}\p{N}_])${pattern}(?![\p{L}\p{N}_])`, 'u').test(text);
}

/** The draft ends in text that repeats, and the repetition falls out of step at the seam and then goes on. */
function breaksPattern(draft: string, append: string): boolean {
  const period = periodAtEnd(draft);
  if (period === undefined) return false;
  const unit = draft.slice(-period);
  const inStep = unit.repeat(Math.ceil((2 * NEAR) / period) + 1);
  const goesOn = append.startsWith(inStep) || inStep.startsWith(append);
  return !goesOn && append.lastIndexOf(unit, inStep.length) % period > 0;
}
