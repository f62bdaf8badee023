import { scan } from '../salvage/scanner';

const CODE_BLOCK = /^[ \t]*(`{3,}|~{3,})[\s\S]*?(?:^[ \t]*\1|$(?![\s\S]))/gm;
const INLINE_CODE = /`[^`\n]*`/g;

/** Each captures the name of the tool. */
const MARKUP = [
  /<(?:tool_call|tools|function_call)>\s*\{\s*"name"\s*:\s*"([\w.-]+)"/g,
  /<tool_call>\s*\{\s*"arguments"\s*:.*?"name"\s*:\s*"([\w.-]+)"/g,
  /<tool_call>\s*([\w.-]+)\s*<arg_key>/g,
  /<function=([\w.-]+)>\s*(?:<parameter=|<\/function>|\{)/g,
  /<invoke name="([\w.-]+)">\s*<(?:parameter|\/invoke)/g,
  /\[TOOL_CALLS\]\s*\[?\s*\{\s*"name"\s*:\s*"([\w.-]+)"/g,
  /\[TOOL_CALLS\]\s*([\w.-]+)\s*(?:\[ARGS\]|\[CALL_ID\]|\{)/g,
  /<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?([\w.-]+)/g,
  /<\|channel\|>\w+ to=functions\.([\w.-]+)/g,
  // A bare call on lines of its own, which ends the reply.
  /\n\{\s*"name"\s*:\s*"([\w.-]+)"\s*,\s*"(?:arguments|parameters)"\s*:.*\}$/gs,
];
const JSON_START = /^(?:<\|python_tag\|>)?\[?\s*\{/;
const JSON_NAME = /"(?:name|tool|function)"\s*:\s*"([\w.-]+)"/;
const JSON_ARGUMENTS = /"(?:arguments|parameters|args|input)"\s*:/;

/**
 * Whether a reply's prose is really a call to one of these tools, which the server failed to parse. An explanation
 * that quotes a call, in backticks or in a code block among other text, is not one.
 */
export function leaksCall(text: string, toolNames: string[]): boolean {
  const isTool = (match: RegExpMatchArray | null): boolean => toolNames.includes(match?.[1] ?? '');
  const reply = text.trim();
  const bare = (soleBlock(reply) ?? reply).trim();
  if (isAllJson(bare) && isTool(JSON_NAME.exec(bare)) && JSON_ARGUMENTS.test(bare)) return true;
  const prose = bare.replace(CODE_BLOCK, '').replace(INLINE_CODE, '');
  return MARKUP.some((pattern) => [...prose.matchAll(pattern)].some(isTool));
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
