// JSON as models write it, spelt strictly. Nothing is ever added that would close a string or a bracket.

const RAW: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** An escape, a backslash that starts none, a quote, a raw line break or tab, or a comma that ends a list. */
const MARKS = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})?|["\n\r\t]|,(?=\s*[}\]])/g;

/** Escapes raw line breaks, tabs and stray backslashes in strings, and drops trailing commas. Valid JSON stays. */
export function strictJson(text: string): string {
  let inString = false;
  return text.replace(MARKS, (mark: string, at: number) => {
    if (mark === '"') inString = !inString;
    if (inString) return mark === '\\' ? '\\\\' : (RAW[mark] ?? mark);
    // In "[,]" the comma follows no value, and may stand for one that is missing.
    return mark === ',' && !/[[{,]\s*$/.test(text.slice(Math.max(0, at - 100), at)) ? '' : mark;
  });
}
