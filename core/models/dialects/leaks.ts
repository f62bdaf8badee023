// Markup that looks like a call and cannot be read as one.
import { scan } from '../../salvage/scanner';
import { openingAt, openingsIn } from './openings';

const CODE_BLOCK = /^[ \t]*(`{3,}|~{3,})[\s\S]*?(?:^[ \t]*\1|$(?![\s\S]))/gm;
const INLINE_CODE = /`[^`\n]*`/g;

const CALL_TAG = /(?:<(?!\/)[^<>\s]{0,24}(?:call|tool|python_tag)[^<>\s]{0,24}>|\[TOOL_CALLS\]|functools)\s*(?:\[\s*)?/;
const BEFORE_NAME = /(?:\{\s*"name"\s*:\s*"|call:|functions\.|function<[^<>]{1,24}>|(?=[\w.-]+[({[<]))/;

/** Calls that are in no dialect of the table, or are misspelt in one. Each captures the name of the tool. */
const MARKUP = [
  // Any tag or special token that announces a call, and then the name.
  new RegExp(`${CALL_TAG.source}${BEFORE_NAME.source}([\\w.-]+)`, 'gi'),
  /<tool_call>\s*\{\s*"arguments"\s*:(?:(?!<tool_call>).)*?"name"\s*:\s*"([\w.-]+)"/g,
  /<\|channel\|>\w+ to=functions\.([\w.-]+)/g,
  // The tool's name as a tag. A name of one word, such as "search", may be HTML.
  /<([a-z]+_\w+)(?:>\s*[<{]| \w+=")/gi,
  // A call in the manner of Python, alone on its line.
  /^\[?(?:print\()?(?:default_api\.)?([a-z]+_\w+)\(\w+=.*\)\]?$/gm,
  /^Action: *([\w.-]+)\s+Action Input:/gm,
  // A bare call on lines of its own.
  /^\[?\{\s*"name"\s*:\s*"([\w.-]+)"\s*,\s*"(?:arguments|parameters)"\s*:(?:.*[{}\]])?$/gm,
];
/** All that markup holds one of these. Plain prose is then spared the patterns, which are slow to compile. */
const SIGN_OF_MARKUP = /[<[{(]|Action Input:/;
const JSON_START = /^(?:<\|python_tag\|>)?\[?\s*\{/;
const JSON_NAME = /"(?:name|tool|tool_name|function)"\s*:\s*"([\w.-]+)"/;
const JSON_ARGUMENTS = /"(?:arguments|parameters|args|input)"\s*:/;

type ToolCalled<Tool> = (name: string) => Tool | undefined;

/**
 * The tool that a reply's prose tries to call, in markup that neither the server nor we could read. An explanation
 * that quotes a call, in backticks or in a code block among other text, calls none.
 */
export function leakedCall<Tool>(text: string, toolCalled: ToolCalled<Tool>): Tool | undefined {
  if (!SIGN_OF_MARKUP.test(text)) return undefined;
  const reply = text.trim();
  const bare = (soleBlock(reply) ?? reply).trim();
  const prose = bare.replace(CODE_BLOCK, '').replace(INLINE_CODE, '');
  const matches = MARKUP.flatMap((pattern) => [...prose.matchAll(pattern)]);
  const asJson = isAllJson(bare) && JSON_ARGUMENTS.test(bare) ? JSON_NAME.exec(bare) : null;
  const names = new Set([asJson, ...matches].flatMap((match) => match?.[1] ?? []));
  for (const { name, dialect } of openingsIn(prose)) {
    // Bare JSON inside a sentence is a call only if it ends the reply.
    if (!dialect.isBare || prose.endsWith('}')) names.add(name);
  }
  return [...names].map((name) => toolCalled(name)).find(Boolean);
}

/** The tool called in a code block that ends the reply. That may be an explanation, or it may be meant. */
export function fencedCall<Tool>(text: string, toolCalled: ToolCalled<Tool>): Tool | undefined {
  const reply = text.trimEnd();
  const block = reply.match(CODE_BLOCK)?.at(-1);
  const opening = block && reply.endsWith(block) ? openingAt(block.trimStart(), 0) : undefined;
  return typeof opening === 'object' ? toolCalled(opening.name) : undefined;
}

/** The inside of a code block that is the whole reply. It may be unclosed. */
function soleBlock(reply: string): string | undefined {
  const opening = /^```[\w-]*\s/.exec(reply)?.[0];
  if (!opening) return undefined;
  const inside = reply.slice(opening.length).replace(/```$/, '');
  return inside.includes('\n```') ? undefined : inside;
}

/** JSON, whole or cut, with no explanation after it. */
function isAllJson(text: string): boolean {
  return JSON_START.test(text) && (/[}\]]$/.test(text) || scan(text).error === undefined);
}
