/** Known endings only, since `user.name` and `console.log` look like file names too. */
const EXTENSIONS =
  '[cm]?[jt]sx?|jsonc?|py|rs|go|java|kt|swift|rb|php|cs|[ch](?:pp)?|cc|s?css|html|vue|svelte|md|txt|ya?ml|toml|ini|xml|sql|sh';
const REFERENCE = new RegExp(String.raw`^(/?(?:[\w@.-]+/)*[\w.-]+\.(?:${EXTENSIONS}))(?::(\d+)(?:[:-]\d+)?)?$`);
const LONGEST_PATH = 260;

/** The file, and perhaps the line, that a piece of inline code names. */
export function fileReference(code: string): { path: string; line?: number } | undefined {
  const [, path, line] = (code.length <= LONGEST_PATH && REFERENCE.exec(code)) || [];
  return path ? { path, line: Number(line) || undefined } : undefined;
}
