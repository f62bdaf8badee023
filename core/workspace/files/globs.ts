import ignore from 'ignore';

const BRACES = /\{([^{}]*,[^{}]*)\}/;
const MAX_ALTERNATIVES = 256;

/**
 * Tells whether any spelling of a path fits a glob: .gitignore syntax, with `{a,b}` and a leading `!`.
 * ripgrep's own --glob will not do, since it overrides the ignore files.
 */
export function globMatcher(glob: string | undefined): (spellings: string[]) => boolean {
  if (!glob) return () => true;
  const negated = glob.startsWith('!');
  const rules = ignore({ ignorecase: true, allowRelativePaths: true });
  rules.add(expandBraces(glob.slice(negated ? 1 : 0).replace(/^\.\//, '/')));
  return (spellings) => spellings.some((path) => rules.ignores(path)) !== negated;
}

function expandBraces(glob: string): string[] {
  const alternatives = BRACES.exec(glob)?.[1]?.split(',');
  const globs = alternatives?.flatMap((text) => expandBraces(glob.replace(BRACES, () => text))) ?? [glob];
  if (globs.length > MAX_ALTERNATIVES) throw new Error(`the glob has more than ${MAX_ALTERNATIVES} alternatives`);
  return globs;
}
