// An argument that a tool does not have is never dropped in silence: "append: true" must not overwrite.

import { isObject } from '../base/isObject';
import type { Shape } from './respell';

/** These only say why a call is made, so ignoring them changes nothing. */
const DESCRIPTIVE = /^(?:description|explanation|justification|purpose|rationale|reason|reasoning|thoughts?)$/i;

/** The paths, such as `edits[0].regex`, that `given` has and `shape` does not list. Null is absent. */
export function unknownArguments(given: unknown, { items, properties }: Shape, path = ''): string[] {
  if (Array.isArray(given) && items) {
    return given.flatMap((item, index) => unknownArguments(item, items, `${path}[${index}]`));
  }
  if (!isObject(given) || !properties) return [];
  return Object.entries(given).flatMap(([name, value]) => {
    const place = path ? `${path}.${name}` : name;
    if (Object.hasOwn(properties, name)) return unknownArguments(value, properties[name] ?? {}, place);
    return value === null || DESCRIPTIVE.test(name) ? [] : [place];
  });
}
