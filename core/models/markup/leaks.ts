// Markup that looks like a call and cannot be read as one.
import { scan } from '../../salvage/scanner';
import { findHead, openingOf } from './openings';

const CODE_BLOCK = /^[ \t]*(`{3,}|~{3,})[\s\S]*?(?:^[ \t]*\1|$(?![\s\S]))/gm;
const INLINE_CODE = /`[^`\n]*`/g;

/** Each captures the name of the tool. */
const MARKUP = [
  /<(?:tool_call|tools|function_call)>\s*(?:\[\s*)?\{\s*"name"\s*:\s*"([\w.-]+)"/g,
  /<tool_call>\s*\{\s*"arguments"\s*:(?:(?!<tool_call>).)*?"name"\s*:\s*"([\w.-]+)"/g,
  /<tool_call>\s*([\w.-]+)\s*<arg_key>/g,
  /<function=([\w.-]+)>\s*(?:<parameter=|<\/function>|\{)/g,
  /<invoke name="([\w.-]+)">\s*<(?:parameter|\/invoke)/g,
  /\[TOOL_CALLS\]\s*\[?\s*\{\s*"name"\s*:\s*"([\w.-]+)"/g,
  /\[TOOL_CALLS\]\s*([\w.-]+)\s*(?:\[ARGS\]|\[CALL_ID\]|\{)/g,
  /<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?([\w.-]+)/g,
  /<\|channel\|>\w+ to=functions\.([\w.-]+)/g,
  /<(?:\|tool_call|start_function_call)>\s*call:([\w.-]+)/g,
  /<\|tool_call_begin\|>\s*(?:functions\.)?([\w.-]+)/g,
  /(?:<\|tool_call\|>|<TOOLCALL>|functools)\s*\[\s*\{\s*"name"\s*:\s*"([\w.-]+)"/g,
  /(?:<\|tool_call_start\|>|<\|python_tag\|>|<tool_call>|<tool_code>)\s*\[?([\w.-]+)[({]/g,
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
  // Bare JSON that begins inside a sentence and ends the reply.
  const inSentence = prose.endsWith('}') ? findHead(prose) : undefined;
  if (inSentence) names.add(inSentence.name);
  return [...names].map((name) => toolCalled(name)).find(Boolean);
}

/** The tool called in a code block that ends the reply. That may be an explanation, or it may be meant. */
export function fencedCall<Tool>(text: string, toolCalled: ToolCalled<Tool>): Tool | undefined {
  const reply = text.trimEnd();
  const block = reply.match(CODE_BLOCK)?.at(-1);
  const head = block && reply.endsWith(block) ? openingOf(block.trimStart()) : undefined;
  return typeof head === 'object' ? toolCalled(head.name) : undefined;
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
