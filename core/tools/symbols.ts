// Tools for what only an editor knows: where a symbol is defined and used, and how to rename it.

import * as z from 'zod/mini';
import { attempting } from '../base/errors';
import { clip, plural } from '../base/text';
import { locate, locateAllowed } from '../workspace/files/locate';
import { count, defineTool, planRead } from './tool';

const SHOWN = 200;
const NOTHING = '[The editor found nothing. It may have no language server for this file, so try search_files.]';

const word = () => z.string().check(z.trim(), z.minLength(1));

export const findSymbol = defineTool({
  name: 'find_symbol',
  traits: { kind: 'read', title: 'Find', subject: 'symbol', compact: true, explores: true, needsEditor: true },
  description:
    "The definition or the references of a symbol that is used in path. Or symbols: a file's outline, or without path those named like symbol.",
  schema: () =>
    z.object({
      what: z.enum(['definition', 'references', 'symbols']),
      symbol: z.optional(word()),
      path: z.optional(z.string()),
      line: count(),
    }),
  plan: ({ what, symbol, path, line }, { machine, maxChars }) =>
    planRead(machine, path, `find ${symbol ?? 'symbols'}`, async () => {
      if (what === 'symbols' ? !path && !symbol : !path || !symbol)
        throw new Error('give the symbol, and the path of a file that uses it');
      const file = path ? (await locateAllowed(machine, path)).file : undefined;
      const places = (await machine.editor?.findSymbol({ what, symbol, file, line })) ?? [];
      const lines: string[] = [];
      for (const place of places.slice(0, SHOWN)) {
        const { path: shown, ignored, secret } = await locate(machine, place.file);
        if (!ignored && !secret) lines.push(`${shown}:${place.line}: ${place.text}`);
      }
      if (places.length > SHOWN) lines.push(`[and ${places.length - SHOWN} more]`);
      return { text: clip(lines.join('\n'), maxChars) || NOTHING, summary: plural(places.length, 'place') };
    }),
});

export const renameSymbol = defineTool({
  name: 'rename_symbol',
  traits: { kind: 'write', title: 'Rename', subject: 'symbol', needsEditor: true },
  description: 'Rename the symbol on that line of path, and all its uses.',
  schema: () => z.object({ path: word(), line: z.int().check(z.minimum(1)), symbol: word(), new_name: word() }),
  async plan({ path, line, symbol, new_name: newName }, { machine, planChange }) {
    const rewrites = await attempting(`rename ${symbol}`, async () => {
      const { file } = await locateAllowed(machine, path);
      const found = (await machine.editor?.planRename({ file, line, symbol, newName })) ?? [];
      if (found.length === 0) throw new Error('the editor cannot rename it. Use search_files and edit_file');
      return found;
    });
    return planChange({ rewrites });
  },
});
