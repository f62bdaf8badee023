// An argument that a tool does not have is never dropped in silence: "append: true" must not overwrite.

/** These only say why a call is made, so ignoring them changes nothing. */
const DESCRIPTIVE = /^(?:description|explanation|justification|purpose|rationale|reason|reasoning|thoughts?)$/i;

/** The paths, such as `edits[0].regex`, that `given` has and the schema left out of `kept`. Null is absent. */
export function unknownArguments(given: unknown, kept: unknown, path = ''): string[] {
  if (Array.isArray(given) && Array.isArray(kept)) {
    return given.flatMap((item, index) => unknownArguments(item, kept[index], `${path}[${index}]`));
  }
  if (!isObject(given) || !isObject(kept)) return [];
  return Object.entries(given).flatMap(([name, value]) => {
    const place = path ? `${path}.${name}` : name;
    if (Object.hasOwn(kept, name)) return unknownArguments(value, kept[name], place);
    return value === null || DESCRIPTIVE.test(name) ? [] : [place];
  });
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
