// Servers send any shape at all, so every field is checked where it is read.
import { isObject } from '../base/values';

export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) > 0;
}

export function firstCount(...values: unknown[]): number | undefined {
  return values.find(isCount);
}

/** No JSON text means `undefined`, so that value says "not JSON". */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A request's body as text, with the user's extra fields. Objects are merged, and anything else is replaced. */
export function bodyText(body: object, extra: Fields | undefined): string {
  return JSON.stringify(extra ? merged(body, extra) : body);
}

function merged(base: unknown, extra: unknown): unknown {
  if (!isObject(base) || !isObject(extra)) return extra;
  return { ...base, ...Object.fromEntries(Object.keys(extra).map((key) => [key, merged(base[key], extra[key])])) };
}

export function textsOf(parts: unknown): string[] {
  return listOf(parts).map((part) => textOf(fieldsOf(part).text));
}
