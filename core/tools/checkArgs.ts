// Whether a call's arguments fit its tool, and what the model is told if they do not.
import type * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';
import { isObject, remembered } from '../base/values';
import type { Args } from '../session/parseArgs';
import type { Shape } from './respell';
import type { Tool } from './tool';
import { shownSpec, toolSpec } from './toolbox';

const MISTAKES_NAMED = 5;
/** These only say why a call is made, so ignoring them changes nothing. */
const DESCRIPTIVE = /^(?:description|explanation|justification|purpose|rationale|reason|reasoning|thoughts?)$/i;

const schemaOf = remembered((tool: Tool) => tool.schema());

/** The arguments as the tool's type. Throws, naming each mistake, if they do not fit its schema. */
export function checkArgs(tool: Tool, args: Args): unknown {
  const checked = parsed(tool, args);
  if (checked.success) return checked.data;
  const mistakes = checked.error.issues
    .slice(0, MISTAKES_NAMED)
    .map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new Error(
    `The arguments do not fit ${tool.name}, so it did not run. ${mistakes.join('; ')}.\n${rightCall(tool)}`,
  );
}

/** Models send null for an optional argument that they mean to leave out. */
function parsed(tool: Tool, args: Args): z.core.util.SafeParseResult<unknown> {
  const asSent = schemaOf(tool).safeParse(args, { error: english().localeError });
  if (asSent.success) return asSent;
  const lenient = schemaOf(tool).safeParse(withoutNulls(args));
  return lenient.success ? lenient : asSent;
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const given = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(given.map(([name, inner]) => [name, withoutNulls(inner)]));
}

/** For an error: what a call with only the required arguments looks like. */
export function rightCall(tool: Tool): string {
  return `A right call to ${tool.name} has arguments like these: ${JSON.stringify(exampleOf(shownSpec(tool).parameters))}`;
}

function exampleOf({ type, properties = {}, required = [], items }: Shape): unknown {
  if (type === 'object') return Object.fromEntries(required.map((name) => [name, exampleOf(properties[name] ?? {})]));
  if (type === 'array') return [exampleOf(items ?? {})];
  if (type === 'boolean') return true;
  return type === 'number' || type === 'integer' ? 1 : '…';
}

/**
 * Throws if a call that changes things has arguments that its tool does not know. For a call that reads, gives the
 * remark that names them. A tool that brings its own JSON Schema decides for itself.
 */
export function judgeUnknownArgs(tool: Tool, given: Args): string | undefined {
  const unknown = tool.parameters ? [] : unknownArguments(given, toolSpec(tool).parameters);
  if (unknown.length === 0) return undefined;
  const names = unknown.slice(0, MISTAKES_NAMED).map((name) => JSON.stringify(name));
  const mistake = `${tool.name} has no argument ${names.join(' or ')}`;
  const known = `Its arguments are: ${Object.keys(shownSpec(tool).parameters.properties ?? {}).join(', ')}.`;
  if (tool.traits.kind !== 'read' && tool.traits.kind !== 'web')
    throw new Error(`${mistake}, so it did not run.\n${known}`);
  return `[${mistake}, so that was ignored. ${known}]`;
}

// An argument that a tool does not have is never dropped in silence: "append: true" must not overwrite.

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
