// The parsers that are written here, each with the pieces from which its awkward inputs are put together.
import { leakedCall } from '../../core/models/dialects/leaks';
import { TextCallReader } from '../../core/models/dialects/textCalls';
import { scan } from '../../core/salvage/scanner';
import { respell, toolCalled } from '../../core/tools/respell';
import { builtInTools, toolSpec } from '../../core/tools/toolbox';
import { judgeCommand } from '../../core/workspace/exec/allowed';
import { leadingCd } from '../../core/workspace/exec/parse';

const SPECS = builtInTools.map(toolSpec);
const specOf = (name) => toolCalled(name, SPECS);

const BLANKS = [' ', '\n', '\t', '\r', 'a', '\ud83d', '\0'];
const JSON_PIECES = [
  ...BLANKS,
  ...[
    '{',
    '}',
    '[',
    ']',
    '"',
    ':',
    ',',
    '\\',
    '\\u',
    '\\n',
    '1',
    '-',
    'e',
    'true',
    'null',
    '"a":1,',
    '[]',
    '{"path":"',
  ],
  ...['{"edits":', '{"old_text":"a","new_text":"b"},', '"__proto__":', '"{\\"path\\":\\"'],
];
const MARKUP_PIECES = [
  ...BLANKS,
  ...[
    '<tool_call>',
    '</tool_call>',
    '<function=write_file>',
    '</function>',
    '<parameter=content>',
    '</parameter>',
    '<',
  ],
  ...[
    '{"name":"write_file","arguments":{',
    '"content":"',
    '{',
    '}',
    '"',
    '\\',
    '```',
    '`',
    '> ',
    '[TOOL_CALLS]',
    'write_file',
  ],
  '{"name":"list_files","arguments":{}}\n',
];
const SHELL_PIECES = [
  ...BLANKS,
  ...[
    'git ',
    'npm test',
    'cd ',
    'CI=1 ',
    '-',
    '--output',
    '=',
    '~',
    '/',
    '.',
    "'",
    '"',
    '\\',
    '$',
    '&&',
    ';',
    '|',
    '2>&1 ',
    '(',
    '`',
  ],
];

function readCallsInText(text: string): void {
  const reader = new TextCallReader(specOf, { emit: () => undefined, retract: () => undefined });
  for (let at = 0; at < text.length; at += 16) reader.push(text.slice(at, at + 16));
  reader.releaseProse();
  if (reader.isLeftOpen) reader.giveUp();
  leakedCall(text, specOf);
}

function judgeShellWords(command: string): void {
  leadingCd(command);
  for (const dialect of ['posix', 'powershell'] as const) judgeCommand(command, ['git', 'npm test'], dialect);
}

export const PARSERS: [name: string, pieces: string[], parse: (text: string) => unknown][] = [
  ['the scanner', JSON_PIECES, scan],
  ['respelling', JSON_PIECES, (args) => respell({ name: 'edit_file', args }, SPECS)],
  ['calls as text', MARKUP_PIECES, readCallsInText],
  ['shell words', SHELL_PIECES, judgeShellWords],
];
