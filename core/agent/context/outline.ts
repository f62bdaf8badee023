const OUTLINE_LINES = 16;
const LINE_LENGTH = 70;

/** A few unindented lines from all over a text, which in most languages are its declarations. */
export function outline(text: string): string {
  const heads = text.split('\n').filter((line) => /^[^\s)\]}]/.test(line));
  const stride = Math.ceil(heads.length / OUTLINE_LINES);
  const shown = heads.filter((_, index) => (heads.length - 1 - index) % stride === 0);
  const title = stride > 1 ? `Outline of what it held (one top-level line in ${stride}):` : 'Outline of what it held:';
  return shown.length > 0 ? [title, ...shown.map((line) => line.slice(0, LINE_LENGTH))].join('\n') : '';
}
