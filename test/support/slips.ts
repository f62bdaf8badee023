// What models send instead of the anchor and the rest. Each gives the content of a piece.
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
