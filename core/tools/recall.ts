import * as z from 'zod/mini';
import { clip, plural } from '../base/text';
import type { Entry } from '../session/types';
import { subjectOf } from '../session/wording';
import { defineTool } from './tool';

const MAX_CHARACTERS = 8_000;
const ROUND_A_MATCH = 200;

export const recall = defineTool({
  name: 'recall',
  traits: { kind: 'read', title: 'Recall', subject: 'query', compact: true },
  description: 'Search all of this conversation, also what was summarised or dropped, for a few words.',
  schema: () => z.object({ query: z.string().check(z.trim(), z.minLength(1), z.maxLength(500)) }),
  plan: async ({ query }, { history, maxChars }) => ({
    effects: [],
    async run() {
      const found = passagesWith(query.toLowerCase().split(/\s+/), history());
      let room = Math.min(maxChars, MAX_CHARACTERS);
      const shown = found.filter((passage) => {
        room -= passage.length;
        return room > 0;
      });
      const more = found.length > shown.length ? ['[There is more. Give more telling words.]'] : [];
      return {
        result: {
          text: [...shown, ...more].join('\n\n') || '[Nothing was found.]',
          summary: plural(found.length, 'passage'),
        },
      };
    },
  }),
});

/** Round the lines that hold the most of the words, the newest first. */
function passagesWith(words: string[], history: Entry[]): string[] {
  let [best, passages] = [1, new Set<string>()];
  for (const [source, text] of history.flatMap(textsOf).reverse()) {
    const lower = text.toLowerCase();
    if (!words.some((word) => lower.includes(word))) continue;
    let [start, shownUpTo] = [0, 0];
    for (const line of text.split('\n')) {
      const places = words.map((word) => line.toLowerCase().indexOf(word)).filter((at) => at >= 0);
      if (places.length > best) [best, passages, shownUpTo] = [places.length, new Set(), 0];
      const at = start + Math.min(...places);
      if (places.length === best && at >= shownUpTo) {
        shownUpTo = at + ROUND_A_MATCH;
        passages.add(
          `[${source}]\n${text.slice(Math.max(0, at - ROUND_A_MATCH), at + 2 * ROUND_A_MATCH).toWellFormed()}`,
        );
      }
      start += line.length + 1;
    }
  }
  return [...passages];
}

function textsOf(entry: Entry): [string, string][] {
  if (entry.kind === 'note') return [['Holdfast', entry.forModel ?? '']];
  if (entry.kind === 'user')
    return entry.blocked ? [] : [entry, ...(entry.attachments ?? [])].map(({ text }) => ['The user', text]);
  const calls = entry.calls.filter(({ name }) => name !== 'recall');
  return [
    ['You', entry.text],
    ...calls.flatMap((call): [string, string][] => [
      [`Your call of ${call.name}`, call.args],
      [`The result of ${call.name} ${clip(subjectOf(call), 80)}`, call.result?.text ?? ''],
    ]),
  ];
}
