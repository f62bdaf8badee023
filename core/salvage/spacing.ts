// Lining a piece up without regard to white space proves where the model is, and not the white space of what follows.
// The text that it repeated is a sample of how faithfully it wrote.
import { type IndentPair, reindentBy, unitOf } from './indentation';

/** Comments and continued lines are aligned in ways of their own, so a few indents may be unlike all others. */
const FAMILIAR_SHARE = 0.9;
/** So many indented lines show what a text is indented with. */
const TELLING_LINES = 2;
/** A line that opens a block, and then one that stands at the margin and does not close it. */
const FLAT_BLOCK = /^[^\s#/*].*[:{[(]\r?\n[^\s#/*)\]}-]/m;

/** The ways in which the white space between two visible characters can differ. Undefined where one does not apply. */
const ASPECTS = {
  breaks: (gap: string) => String(gap.split('\n').length),
  indent: (gap: string) => (gap.includes('\n') ? gap.slice(gap.lastIndexOf('\n') + 1) : undefined),
  trailing: (gap: string) => (gap.includes('\n') ? gap.slice(0, gap.search(/\r?\n/)) : undefined),
  inline: (gap: string) => (gap.includes('\n') ? undefined : gap),
};
type Aspect = (typeof ASPECTS)[keyof typeof ASPECTS];

export interface Sample {
  /** The end of the draft, and the model's copy of it. They differ in white space at most. */
  real: string;
  sent: string;
}

export interface Spaced {
  text: string;
  /** `unproved`: it may well be right. `unfit`: something speaks against it. */
  fit: 'proved' | 'unproved' | 'unfit';
}

/** `rest` is what the model wrote after the sample. It comes back with the correction that the sample calls for. */
export function fitSpacing(draft: string, sample: Sample, rest: string): Spaced {
  if (sample.real === sample.sent) return { text: rest, fit: 'proved' };
  const gaps = pairedGaps(sample);
  const isFreeOf = (aspect: Aspect): boolean => isFreeOfFault(aspect, pairsIn(gaps, aspect), draft, rest);
  if (![ASPECTS.breaks, ASPECTS.trailing, ASPECTS.inline].every(isFreeOf)) return { text: rest, fit: 'unfit' };

  const indents = pairsIn(gaps, ASPECTS.indent);
  if (indents.every(({ sent, real }) => sent === real)) return { text: rest, fit: 'proved' };
  const standsAsItIs = isFreeOf(ASPECTS.indent) && hasFamiliarIndents(draft, rest);
  // A cut can fall inside an indent, and half of one can be neither corrected nor trusted.
  const lines = rest.replace(/(?<=\n)[ \t]+$/, '');
  const corrected = correct(draft, sample, indents, lines);
  if (!corrected || corrected.text === lines) return { text: lines, fit: standsAsItIs ? 'proved' : 'unfit' };
  return standsAsItIs ? { ...corrected, fit: 'unproved' } : corrected;
}

/** Undefined unless one rule explains every indent of the sample, and makes the rest look like the draft. */
function correct(draft: string, { sent }: Sample, indents: IndentPair[], rest: string): Spaced | undefined {
  const reindent = reindentBy(indents, `\n${sent}${rest}`, draft);
  const had = indentsOf(rest);
  if (!reindent || had.some((indent) => reindent(indent) === undefined)) return undefined;
  const text = rest.replace(/(?<=\n)(?:[ \t]+|(?=\S))/g, (indent) => reindent(indent) ?? '');
  if (!hasFamiliarIndents(draft, text)) return undefined;
  // A line that was moved to the left may have come to rest at the margin.
  if (!reindent('') || !had.includes('')) return { text, fit: 'proved' };
  return { text, fit: had.some(Boolean) ? 'unproved' : 'unfit' };
}

/** The rest never has what the sample got wrong, or shows that the model can write what the draft has after all. */
function isFreeOfFault(aspect: Aspect, pairs: IndentPair[], draft: string, rest: string): boolean {
  const wrong = pairs.filter(({ sent, real }) => sent !== real);
  if (wrong.length === 0) return true;
  const [inDraft, inRest] = [formsIn(draft, aspect), formsIn(rest, aspect)];
  const suspects = wrong.filter(({ sent }) => inRest.has(sent));
  const inSample = new Set(pairs.map(({ sent }) => sent));
  const showsMore = [...inRest].some((form) => inDraft.has(form) && !inSample.has(form));
  return suspects.length === 0 || (showsMore && suspects.every(({ sent }) => inDraft.has(sent)));
}

function formsIn(text: string, aspect: Aspect): Set<string> {
  const gaps = new Set(['', ...(text.trimEnd().match(/\s+/g) ?? [])]);
  return new Set([...gaps].flatMap((gap) => aspect(gap) ?? []));
}

function pairedGaps(sample: Sample): IndentPair[] {
  const [real = [], sent = []] = [sample.real, sample.sent].map((text) => text.trim().split(/\S/).slice(1, -1));
  return real.map((gap, index) => ({ real: gap, sent: sent[index] ?? '' }));
}

function pairsIn(gaps: IndentPair[], aspect: Aspect): IndentPair[] {
  return gaps.flatMap((gap) => {
    const [real, sent] = [aspect(gap.real), aspect(gap.sent)];
    return real === undefined || sent === undefined ? [] : { real, sent };
  });
}

function hasFamiliarIndents(draft: string, rest: string): boolean {
  const [known, unit = ''] = [new Set(indentsOf(`\n${draft}`)), unitOf(draft)];
  const indents = indentsOf(rest);
  const familiar = indents.filter((indent) => known.has(indent) || indent.replaceAll(unit, '') === '');
  return familiar.length >= indents.length * FAMILIAR_SHARE;
}

/** A model can copy the anchor faithfully, and only then take to other indentation, or to none. */
export function changesIndentation(draft: string, rest: string): boolean {
  const [before = [], after = []] = [draft, rest].map((text) => indentsOf(text).flatMap((indent) => indent[0] ?? []));
  if (before.length < TELLING_LINES) return false;
  if (after.length === 0) return FLAT_BLOCK.test(rest) && !FLAT_BLOCK.test(draft);
  return after.length >= TELLING_LINES && [...new Set(after)].every((kind) => !before.includes(kind));
}

/** Of each line with text, after the first. The blank that aligns the star of a comment is no indent. */
function indentsOf(text: string): string[] {
  return text.match(/(?<=\n)[ \t]*(?=[^\s*])/g) ?? [];
}
