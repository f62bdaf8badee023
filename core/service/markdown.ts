import { fenced } from '../base/text';
import { allEntries, titleOf } from '../session/selectors';
import type { Entry, Session, ToolCall } from '../session/types';

export function toMarkdown(session: Session): string {
  return `${[`# ${titleOf(session)}`, ...allEntries(session).flatMap(paragraphsOf)].filter(Boolean).join('\n\n')}\n`;
}

function paragraphsOf(entry: Entry): string[] {
  switch (entry.kind) {
    case 'user': {
      const attached = [
        ...(entry.attachments ?? []).filter(({ problem }) => !problem).map(({ label }) => label),
        ...(entry.images ?? []).map(() => 'an image'),
      ];
      return ['## You', entry.text, attached.length > 0 ? `Attached: ${attached.join(', ')}` : '', '## Holdfast'];
    }
    case 'reply':
      return [entry.text.trim(), ...entry.calls.flatMap(callParagraphs)];
    case 'note':
      return [entry.forUser?.replace(/^/gm, '> ') ?? ''];
  }
}

function callParagraphs({ name, status, args, result }: ToolCall): string[] {
  return [`**${name}** (${status})`, fenced(args, 'json'), result ? fenced(result.text, 'text') : ''];
}
