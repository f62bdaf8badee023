// Finding syntax errors, with Lezer's parsers and those of the configuration formats. Each is loaded on first use.
import type { ParserPlugin } from '@babel/parser';
import type { Parser, SyntaxNode, SyntaxNodeRef } from '@lezer/common';
import type { ParseError } from 'jsonc-parser';

/** Parsing takes about a second for this many characters. A longer text is not checked. */
const MAX_LENGTH = 2_000_000;

const javascript = (dialect: string) => async (): Promise<Parser> =>
  (await import('@lezer/javascript')).parser.configure({ dialect });

const LANGUAGES: [RegExp, () => Promise<Parser>][] = [
  [/\.[cm]?jsx?$/i, javascript('jsx')],
  [/\.[cm]?ts$/i, javascript('ts')],
  [/\.tsx$/i, javascript('ts jsx')],
  [/\.py[iw]?$/i, async () => (await import('@lezer/python')).parser],
  [/\.json$/i, async () => (await import('@lezer/json')).parser],
  [/\.css$/i, async () => (await import('@lezer/css')).parser],
  [/\.html?$/i, async () => (await import('@lezer/html')).parser.configure({ dialect: 'selfClosing' })],
  [/\.(?:xml|svg|xsd|plist|csproj)$/i, async () => (await import('@lezer/xml')).parser],
  [/\.go$/i, async () => (await import('@lezer/go')).parser],
  [/\.rs$/i, async () => (await import('@lezer/rust')).parser],
  [/\.java$/i, async () => (await import('@lezer/java')).parser],
  [/\.(?:[ch]|cc|hh|[ch]pp|[ch]xx)$/i, async () => (await import('@lezer/cpp')).parser],
];

/** Each gives the offsets of the errors. */
const FORMATS: [RegExp, (text: string) => Promise<number[]>][] = [
  [/\.ya?ml$/i, yamlErrors],
  [/\.toml$/i, tomlErrors],
  [/\.jsonc$|(?:^|\/)(?:[jt]sconfig[\w.-]*|\.vscode\/\w+|devcontainer)\.json$/i, jsoncErrors],
];

/** Valid code on which the parsers stumble. A file that holds any is not judged. */
const GAPS_IN_FILES: [path: RegExp, text: RegExp][] = [
  [/\.json$/i, /^\s*\/[/*]|\s\/\/ /m],
  [/\.(?:[ch]|cc|hh|[ch]pp|[ch]xx)$/i, /^\s*#\s*(?:define|if)/m],
  [/\.ya?ml$/i, /^\s*\{[{%]/m],
];
const GAPS_IN_LINES = /\) as \w+:|^\s*case \w+\(\):/;
/** More such code. The parser is given it in capitals, or with a digit for a dot, which keeps every offset. */
const RESPELT: [path: RegExp, code: RegExp][] = [
  [/\.go$/i, /\b(?:true|false|nil|iota)\b/g],
  [/\.py[iw]?$/i, /\byield(?=[ \t]*(?:[;)#]|$))|(?<=\b\d+)\.(?![\w.])/gm],
];

/** Whether an error in this text, or in this line of it, may well be the parser's own. */
export function isParserGap(path: string, text: string, line = ''): boolean {
  return GAPS_IN_LINES.test(line) || GAPS_IN_FILES.some(([paths, gap]) => paths.test(path) && gap.test(text));
}

export interface SyntaxFault {
  /** Where the parser could not go on. */
  at: number;
  /** Where the construct that it was reading begins. */
  constructAt: number;
  /** Where the top-level statement round that place begins. */
  statementAt: number;
}

/** The errors in order. Undefined if the text cannot be checked, which says nothing about it either way. */
export async function syntaxFaults(path: string, text: string): Promise<SyntaxFault[] | undefined> {
  if (text.length > MAX_LENGTH) return undefined;
  return parsed(path, text).catch((error: unknown) => {
    // Some parsers recurse, and run out of stack in a text that is nested thousands deep.
    if (error instanceof RangeError) return undefined;
    throw error;
  });
}

async function parsed(path: string, text: string): Promise<SyntaxFault[] | undefined> {
  const errorsIn = FORMATS.find(([name]) => name.test(path))?.[1];
  if (errorsIn) return (await errorsIn(text)).map((at) => ({ at, constructAt: at, statementAt: at }));
  const load = LANGUAGES.find(([extension]) => extension.test(path))?.[1];
  if (!load) return undefined;
  const faults: SyntaxFault[] = [];
  const gap = RESPELT.find(([name]) => name.test(path))?.[1];
  const respelt = gap ? text.replace(gap, (code) => code.toUpperCase().replace('.', '0')) : text;
  (await load()).parse(respelt).iterate({
    enter(place) {
      const at = faultIn(place, text);
      if (at !== undefined)
        faults.push({ at, constructAt: place.node.parent?.from ?? 0, statementAt: topLevel(place.node).from });
      return at === undefined;
    },
  });
  return faults.length > 0 && /\.[cm]?[jt]sx?$/i.test(path) ? confirmed(path, text, faults) : faults;
}

/** Lezer rejects some valid TypeScript. Babel does not, but is slower to load and stops at the first error. */
async function confirmed(path: string, text: string, faults: SyntaxFault[]): Promise<SyntaxFault[]> {
  const { parse } = await import('@babel/parser');
  const plugins: ParserPlugin[] = ['decorators', 'decoratorAutoAccessors'];
  if (/\.[cm]?tsx?$/i.test(path)) plugins.push('typescript');
  if (!/\.[cm]?ts$/i.test(path)) plugins.push('jsx');
  try {
    // What it can recover from is mostly no matter of syntax, such as a name that is declared twice.
    const { errors } = parse(text, { sourceType: 'unambiguous', errorRecovery: true, plugins });
    return faultsFrom(errors?.find(({ reasonCode }) => /^(?:Missing|Unexpected|Unterminated)/.test(reasonCode))?.pos);
  } catch (error) {
    if (!(error instanceof SyntaxError && 'pos' in error)) throw error;
    return faultsFrom(Number(error.pos));
  }

  function faultsFrom(first: number | undefined): SyntaxFault[] {
    if (first === undefined) return [];
    const lineBefore = text.slice(0, first).trimEnd().lastIndexOf('\n');
    return faults.filter(({ at }) => at > lineBefore);
  }
}

function faultIn({ type, name, from, to }: SyntaxNodeRef, text: string): number | undefined {
  if (type.isError || name === 'MismatchedCloseTag' || name === 'MissingCloseTag') return from;
  // The parsers are made for editors, so they let a string end with its line.
  return name === 'String' && !/["'`]/.test(text.charAt(to - 1)) ? to : undefined;
}

function topLevel(node: SyntaxNode): SyntaxNode {
  let outer = node;
  while (outer.parent?.parent) outer = outer.parent;
  return outer;
}

async function yamlErrors(text: string): Promise<number[]> {
  // Looking for repeated keys takes time in the square of their number.
  const options = { prettyErrors: false, uniqueKeys: text.length < 100_000 };
  const documents = (await import('yaml')).parseAllDocuments(text, options);
  return documents.flatMap(({ errors }) => errors.map(({ pos }) => pos[0])).sort((a, b) => a - b);
}

async function tomlErrors(text: string): Promise<number[]> {
  const { parse, TomlError } = await import('smol-toml');
  try {
    parse(text, { integersAsBigInt: 'asNeeded' });
    return [];
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return [text.split('\n', error.line - 1).join('\n').length + error.column];
  }
}

async function jsoncErrors(text: string): Promise<number[]> {
  const errors: ParseError[] = [];
  (await import('jsonc-parser')).parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  return errors.map(({ offset }) => offset);
}
