// Reference links and footnotes are defined anywhere in a reply, but each of its blocks is parsed alone.

const LINK = /^ {0,3}\[([^[\]\\]+)\]:[ \t]*(?:<([^<>\\]+)>|([^\s<>\\]+))(?:\s+(?:".*"|'.*'|\(.*\)))?\s*$/;
const FOOTNOTE = /^ {0,3}\[(\^[^\s[\]\\]+)\]:/;
const LABEL = /\[([^[\]]+)\]/g;
const LONGEST_LINE = 2_000;
/** Ends the footnote before it, which would otherwise take in an indented line of the block. */
const LAST_DEFINITION = '[end of definitions]: #';

/** By label, a line of Markdown that defines the label and draws nothing. */
export type Definitions = ReadonlyMap<string, string>;

/** The same map, unless the line defines a new label. */
export function withDefinition(definitions: Definitions, line: string): Definitions {
  const [label, source] = definitionIn(line.slice(0, LONGEST_LINE)) ?? [];
  if (!label || !source || definitions.has(label)) return definitions;
  return new Map(definitions).set(label, source);
}

function definitionIn(line: string): [label: string, source: string] | undefined {
  // A footnote's text is drawn where it stands, so other blocks need only know that it exists.
  const [opening, note] = FOOTNOTE.exec(line) ?? [];
  if (opening && note) return [normalised(note), opening.trim()];
  const [, label, bracketed, bare] = LINK.exec(line) ?? [];
  return label ? [normalised(label), `[${label}]: <${bracketed ?? bare}>`] : undefined;
}

/** What to put before a block, so that the labels in it resolve. */
export function definitionsFor(block: string, definitions: Definitions): string {
  if (definitions.size === 0) return '';
  const used = [...block.matchAll(LABEL)].flatMap(([, label = '']) => definitions.get(normalised(label)) ?? []);
  return used.length === 0 ? '' : [...new Set(used), LAST_DEFINITION, ''].join('\n\n');
}

function normalised(label: string): string {
  return label.trim().replace(/\s+/g, ' ').toLowerCase();
}
