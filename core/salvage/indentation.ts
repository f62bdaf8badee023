// From the indentation that a model used to the one that the file has.

const STEPS = [2, 3, 4, 8];
const USUAL_STEP = 4;

/** Undefined for a line that would have to stand left of the margin. */
export type Reindent = (indent: string) => string | undefined;

/** The indent of one line, as the model wrote it and as the file has it. */
export type IndentPair = { sent: string; real: string };

/**
 * The rule that turns every sent indent into its real one, or undefined if no plain rule does.
 * `sentText` and `fileText` only show how deep one level is on each side.
 */
export function reindentBy(pairs: IndentPair[], sentText: string, fileText: string): Reindent | undefined {
  const [first] = pairs;
  if (!first) return (indent) => indent;
  const [sentUnit, fileUnit] = [unitOf(sentText), unitOf(fileText)];
  const shift = shiftBy(first);
  const scale = scaleBy(first, sentUnit ?? fileUnit ?? '\t', fileUnit ?? sentUnit ?? '\t');
  const mixes = sentUnit !== undefined && fileUnit !== undefined && sentUnit[0] !== fileUnit[0];
  // One depth alone would fit a shift even where tabs stand for spaces, and deeper lines would then mix the two.
  const isOneDepth = pairs.every(({ sent }) => sent === first.sent);
  const rules = mixes ? [scale, ...(isOneDepth ? [] : [shift])] : [shift, scale];
  return rules.find((rule) => pairs.every(({ sent, real }) => rule(sent) === real));
}

/** All lines are too far left or right by the same amount. */
function shiftBy({ sent, real }: IndentPair): Reindent {
  const added = real.endsWith(sent) ? real.slice(0, real.length - sent.length) : undefined;
  const dropped = sent.slice(0, Math.max(0, sent.length - real.length));
  return (indent) => {
    if (added !== undefined) return added + indent;
    return indent.startsWith(dropped) ? indent.slice(dropped.length) : undefined;
  };
}

/** The levels are right, but are written with tabs for spaces, or with another number of spaces. */
function scaleBy({ sent, real }: IndentPair, sentUnit: string, fileUnit: string): Reindent {
  const offset = levelsOf(real, fileUnit).levels - levelsOf(sent, sentUnit).levels;
  return (indent) => {
    const { levels, rest } = levelsOf(indent, sentUnit);
    return levels + offset < 0 ? undefined : fileUnit.repeat(levels + offset) + rest;
  };
}

/** `rest` is what aligns a line beyond its level, such as the blank before the star of a comment. */
function levelsOf(indent: string, unit: string): { levels: number; rest: string } {
  let levels = 0;
  while (indent.startsWith(unit, levels * unit.length)) levels++;
  return { levels, rest: indent.slice(levels * unit.length) };
}

/** One level of indentation: a tab, or the commonest step from one line to the next. Undefined if nothing is indented. */
export function unitOf(text: string): string | undefined {
  const indents = text.match(/^[ \t]*(?=[^\s*])/gm) ?? [];
  const indented = indents.filter(Boolean);
  if (indented.length === 0) return undefined;
  if (indented.filter((indent) => indent.startsWith('\t')).length * 2 > indented.length) return '\t';
  const steps = indents.map((indent, line) => Math.abs(indent.length - (indents[line - 1] ?? indent).length));
  const count = (step: number): number => steps.filter((found) => found === step).length;
  const [commonest = 0] = STEPS.filter(count).sort((a, b) => count(b) - count(a));
  return ' '.repeat(commonest || (indented.every((indent) => indent.length % USUAL_STEP === 0) ? USUAL_STEP : 2));
}
