// Characters that a model cannot tell apart, or does not type as the file has them.

const FOLDS: [RegExp, string][] = [
  [/[‘’‚‛′]/g, "'"],
  [/[“”„‟″]/g, '"'],
  [/[\u2010-\u2015\u2212]/g, '-'],
  [/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, ' '],
];

/** Each character stands for one, so an offset into the result is one into the text. */
export function folded(text: string): string {
  return FOLDS.reduce((plain, [alike, usual]) => plain.replace(alike, usual), text);
}
