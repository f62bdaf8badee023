// What models send instead of the anchor and the rest. Each gives the content of a piece.
import type { Random } from '../simulation/random';

interface Place {
  draft: string;
  anchor: string;
  rest: string;
}

type Slips = Record<string, (place: Place) => string>;

const lastLines = (draft: string, count: number) => draft.split('\n').slice(-count).join('\n');

/** These show where they belong. */
export const PROVABLE_SLIPS: Slips = {
  'a line feed first': ({ anchor, rest }) => `\n${anchor}${rest}`,
  'the anchor without its first indent': ({ anchor, rest }) => anchor.trimStart() + rest,
  'the anchor in its tags': ({ anchor, rest }) => `<resume_from>${anchor}</resume_from>${rest}`,
  'all of it in the tags': ({ anchor, rest }) => `<resume_from>${anchor}${rest}</resume_from>`,
  'a remark first': ({ anchor, rest }) => `// picking up again\n${anchor}${rest}`,
  'a fence': ({ anchor, rest }) => `\`\`\`\n${anchor}${rest}\`\`\`\n`,
  'a fence between remarks': ({ anchor, rest }) => `The rest:\n\`\`\`text\n${anchor}${rest}\`\`\`\nAll there now.`,
  'blank lines left out of the anchor': ({ anchor, rest }) => anchor.replace(/\n\s*\n/g, '\n') + rest,
  'the anchor indented otherwise': ({ anchor, rest }) => anchor.replace(/^[ \t]+(?=\S)/gm, ' ') + rest,
  'other line endings': ({ anchor, rest }) => (anchor + rest).replaceAll('\n', '\r\n'),
  'going far back': ({ draft, anchor, rest }) => lastLines(draft, anchor.split('\n').length + 4) + rest,
  'starting over': ({ draft, rest }) => draft + rest,
};

/** These hold all of the rest, so the file can come out right. */
export const READABLE_SLIPS: Slips = {
  ...PROVABLE_SLIPS,
  'the end of the anchor only': ({ anchor, rest }) => anchor.slice(-60).replace(/^[\udc00-\udfff]/, '') + rest,
  'the broken line again': ({ draft, rest }) => lastLines(draft, 1) + rest,
  'two lines, unindented': ({ draft, rest }) => lastLines(draft, 2).trimStart() + rest,
  'the anchor twice': ({ anchor, rest }) => `<resume_from>${anchor}</resume_from>\n${anchor}${rest}`,
  'straight on': ({ rest }) => rest,
};

/** Nothing right can be made of these. */
export const HOPELESS_SLIPS: Slips = {
  nothing: () => '',
  'the anchor alone': ({ anchor }) => anchor,
  'the anchor and a line feed': ({ anchor }) => `${anchor}\n`,
  'the broken line alone': ({ draft }) => lastLines(draft, 1),
  'the first half again': ({ draft }) => draft.slice(0, draft.length / 2).toWellFormed(),
  'a placeholder for the rest': ({ anchor }) => `${anchor}\n// ... rest of the code unchanged ...\n`,
  'a restart with a placeholder': ({ draft, rest }) =>
    `${draft.slice(0, draft.indexOf('\n', draft.length / 3) + 1)}// ... existing code ...\n${rest}`,
};

type Parts = Pick<Place, 'anchor' | 'rest'>;
const both = (change: (text: string) => string) => (parts: Parts) => {
  const [anchor, rest] = change(`${parts.anchor}\0${parts.rest}`).split('\0');
  return { anchor, rest };
};
const afterRest = (text: string) => (parts: Parts) => ({ ...parts, rest: parts.rest + text });

/** One of each stage may happen to a piece, in this order. */
const STAGES: Record<string, (parts: Parts) => Parts>[] = [
  {
    'the broken word again': ({ anchor, rest }) => ({ anchor, rest: (/\b[a-z]{3,}$/.exec(anchor)?.[0] ?? '') + rest }),
    'trailing off': ({ anchor, rest }) => ({ anchor, rest: `${rest.split('\n', 4).join('\n')}\n# ... and so on\n` }),
  },
  {
    'no indentation': both((text) => text.replace(/^[ \t]+(?=\S)/gm, '')),
    'spaces for tabs': both((text) => text.replaceAll('\t', '    ')),
    'twice the spaces': both((text) => text.replace(/^[ \0]+/gm, (indent) => indent.replaceAll(' ', '  '))),
    'a constant indent': both((text) => text.replace(/^(?=\0?[^\n\0])/gm, '    ')),
    'no blank lines': both((text) => text.replace(/\n{2,}/g, '\n')),
  },
  {
    'a fence after the anchor': ({ anchor, rest }) => ({ anchor, rest: `\`\`\`text\n${rest}\`\`\`` }),
    'a closing fence and a remark': afterRest('```\n\nThat is the end of it.'),
    'a remark last': afterRest('\nLet me know if anything is missing.'),
    'a closing tag': afterRest('</content>'),
  },
  {
    'the anchor in its tags': ({ anchor, rest }) => ({ anchor: `<resume_from>${anchor}</resume_from>`, rest }),
    'a remark first': ({ anchor, rest }) => ({ anchor: `Going on now:\n${anchor}`, rest }),
    'a fence': ({ anchor, rest }) => ({ anchor: `\`\`\`\n${anchor}`, rest: `${rest}\`\`\`` }),
    'other line endings': both((text) => text.replaceAll('\n', '\r\n')),
  },
];

/** A random combination of slips. One that leaves no trace in the anchor cannot be found, so it is not made. */
export function composedSlip(place: Place, random: Random): { piece: string; names: string[] } {
  let parts: Parts = place;
  const names: string[] = [];
  for (const [index, stage] of STAGES.entries()) {
    if (!random.chance(45)) continue;
    const [name, slip] = random.pick(Object.entries(stage));
    const slipped = slip(parts);
    if (index === 1 && slipped.anchor.trim() === parts.anchor.trim()) continue;
    parts = slipped;
    names.push(name);
  }
  return { piece: parts.anchor + parts.rest, names };
}
