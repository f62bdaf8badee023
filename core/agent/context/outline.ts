const OUTLINE_LINES = 16;
const LINE_LENGTH = 70;

const DEFINITION =
  /^\s{0,4}(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|abstract|async)\s+){0,4}(?:function|class|interface|type|enum|struct|trait|impl|def|fn|func|module|namespace)\b|^export\s|^#{1,3} /;
const TOP_LEVEL = /^(?!import\b|from\b|[\s)\]}*/])./;

/** A few numbered lines from all over a text: its definitions, or else its unindented lines. */
export function outline(text: string, firstLine = 1): string {
  const lines = text
    .split('\n')
    .map((line, index) => ({ number: firstLine + index, start: line.slice(0, LINE_LENGTH) }));
  const definitions = lines.filter(({ start }) => DEFINITION.test(start));
  const heads = definitions.length > 1 ? definitions : lines.filter(({ start }) => TOP_LEVEL.test(start));
  const stride = Math.ceil(heads.length / OUTLINE_LINES);
  const shown = heads.filter((_, index) => (heads.length - 1 - index) % stride === 0);
  const title = stride > 1 ? `Outline of what it held (one such line in ${stride}):` : 'Outline of what it held:';
  return shown.length > 0 ? [title, ...shown.map(({ number, start }) => `${number}: ${start}`)].join('\n') : '';
}
