import type { ToolFace } from '../../core/protocol/tools';

/** How a card names its call. */
export interface CallTitle {
  verb: string;
  /** What the call is about, besides its path. */
  subject?: string;
  /** The tool has no card of its own, so its arguments are listed. */
  generic?: boolean;
  /** It only looks, so once it is done one line says enough. */
  compact?: boolean;
}

/** A tool with no `face` is a server's, named mcp__server__tool, or one that the model made up. */
export function callTitle(name: string, face: ToolFace | undefined, args: Record<string, unknown>): CallTitle {
  if (!face) {
    const verb = name
      .replace(/^mcp__/, '')
      .replaceAll('__', ' · ')
      .replaceAll('_', ' ');
    return { verb: verb || 'Tool call', generic: true };
  }
  const [, verb = face.verb] = Object.entries(face.verbWith ?? {}).find(([argument]) => args[argument]) ?? [];
  return { verb, subject: face.subject && asWord(args[face.subject]), compact: face.compact };
}

function asWord(value: unknown): string | undefined {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}
