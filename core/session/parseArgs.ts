import { lruMemoize } from '@reduxjs/toolkit';
import { isObject } from '../base/values';
import { MAX_NESTING, scan } from '../salvage/scanner';

export const MAX_ARGS_LENGTH = 32 * 1024 * 1024;

/** It fits the end of every key, and now and then a place inside a string. */
const END_OF_KEY = /"(?<![^\\]\\")\s*:/g;

export type Args = Record<string, unknown>;
export type ParsedArgs = { ok: true; args: Args } | { ok: false; raw: string; error: string };

/**
 * Parses a call's argument text strictly. Nothing is repaired, and nothing defaults to `{}`.
 * The ending, the respelling, the gate and the next request each ask about the same text, so the last answer is kept.
 */
export const parseArgs: (raw: string) => ParsedArgs = lruMemoize(parseStrictly);

function parseStrictly(raw: string): ParsedArgs {
  const refuse = (error: string): ParsedArgs => ({ ok: false, raw, error });
  if (raw.length > MAX_ARGS_LENGTH) return refuse('they are larger than the limit of 32 MB');
  let value: unknown;
  try {
    value = JSON.parse(raw);
  } catch {
    // The engine's own message varies by version and may quote megabytes of input.
    const { error, complete, ambiguity } = scan(raw);
    if (complete)
      return refuse(ambiguity ?? 'they hold a raw line break or tab, a stray backslash or a trailing comma');
    return refuse(error ?? `the JSON is unfinished at position ${raw.length}`);
  }
  if (!isObject(value)) return refuse('they are not a JSON object');
  if (nestsDeeperThan(value, MAX_NESTING)) return refuse(`the JSON nests deeper than ${MAX_NESTING} levels`);
  // JSON.parse takes the last of two equal keys. Counting spares nearly every call the slower scanner.
  const ambiguity = (raw.match(END_OF_KEY)?.length ?? 0) > countKeys(value) && scan(raw).ambiguity;
  return ambiguity ? refuse(ambiguity) : { ok: true, args: value };
}

function countKeys(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const own = Array.isArray(value) ? 0 : Object.keys(value).length;
  return Object.values(value).reduce((sum: number, inner) => sum + countKeys(inner), own);
}

function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(inner, levels - 1));
}
