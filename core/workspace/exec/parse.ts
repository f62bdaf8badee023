// Reads the commands that are nothing but their words. Whatever expands, redirects or branches is not understood.
import {
  type CommandNode,
  type DoubleQuotedChild,
  parse,
  type Redirection,
  type Statement,
  type Word,
  type WordPart,
} from 'unbash';

export type Dialect = 'posix' | 'powershell';

/** Redirections that touch no file. */
const HARMLESS_REDIRECTION = /^(?:2>&1|1?>&2|[12]?> ?\/dev\/null)$/;
/** Quotes and percent signs are read a second time when the program is a batch file, as npm is. */
const POWERSHELL_WORD = /^[\w./:=+-]+$/;
const KEYWORD =
  /^(?:if|then|else|elif|fi|for|foreach|while|until|do|done|case|esac|select|function|time|coproc|switch|try)$/i;
/** These change how a program behaves, but not which program runs. */
const HARMLESS_VARIABLE =
  /^(?:CI|DEBUG|NODE_ENV|NO_COLOR|FORCE_COLOR|TZ|LANG|LC_ALL|RUST_BACKTRACE|RUST_LOG|PYTHONUNBUFFERED)=/;
/** The words do not show where a folder's name leads, and the commands that follow would run there. */
const CHANGES_FOLDER = /^(?:cd|cd\.\.|chdir|pushd|popd|sl|\w+-location|[a-z]:)$/i;

/** The words of each simple command in a line, or undefined if any of it is not plainly understood. */
export function parseCommand(command: string, dialect: Dialect): string[][] | undefined {
  const parts = dialect === 'posix' ? posixCommands(command) : powershellCommands(command);
  const commands = parts?.filter((words) => words.length > 0).map(withoutHarmlessVariables);
  return commands?.length && commands.every(isPlain) ? commands : undefined;
}

function powershellCommands(line: string): string[][] | undefined {
  const parts = line
    .split(/&&|\|\||[;|\n]/)
    .map((part) => part.split(/[ \t]+/).filter((word) => word && word !== '2>&1'));
  return parts.flat().every((word) => POWERSHELL_WORD.test(word)) ? parts : undefined;
}

function posixCommands(line: string): string[][] | undefined {
  const script = /[\0\r]/.test(line) ? undefined : parse(line);
  const isHarmless = ({ pos, end }: Redirection): boolean => HARMLESS_REDIRECTION.test(line.slice(pos, end));
  function commandsIn(node: Statement | Statement['command']): string[][] | undefined {
    if (node.type === 'Statement') return node.background ? undefined : commandsIn(node.command);
    if (node.type === 'Pipeline' && (node.prefixes.length > 0 || node.operators.includes('|&'))) return undefined;
    if (node.type === 'AndOr' || node.type === 'Pipeline') return allOf(node.commands.map(commandsIn))?.flat();
    if (node.type !== 'Command' || !node.name || !node.redirects.every(isHarmless)) return undefined;
    const variables = node.prefix.flatMap((each) => (each.type === 'Assignment' ? each : []));
    const words = allOf(
      [...variables, node.name, ...node.args].map((each) => (each.type === 'Word' ? wordOf(each) : bare(each.text))),
    );
    return words && [words];
  }
  const commands = script && allOf(script.commands.map(commandsIn))?.flat();
  // A part is parsed when it is first looked at, so its mistakes are known only now.
  return script?.errors?.length ? undefined : commands;
}

function wordOf({ parts, text }: Word): string | undefined {
  return parts ? allOf(parts.map(textOf))?.join('') : bare(text);
}

function textOf(part: WordPart): string | undefined {
  if (part.type === 'Literal') return bare(part.text);
  if (part.type === 'SingleQuoted') return part.value;
  return part.type === 'DoubleQuoted' ? allOf(part.parts.map(quotedText))?.join('') : undefined;
}

/** `"$(cat <<'END' … END)"` is how models pass a text of several lines, such as a commit message. */
function quotedText(part: DoubleQuotedChild): string | undefined {
  if (part.type === 'Literal') return part.value;
  const [statement, ...others] =
    (part.type === 'CommandExpansion' && part.text.startsWith('$(') && part.script?.commands) || [];
  const node = statement?.command as CommandNode | undefined;
  if (others.length > 0 || node?.type !== 'Command' || node.name?.text !== 'cat' || node.prefix.length > 0)
    return undefined;
  const [heredoc, ...rest] = node.suffix;
  if (rest.length > 0 || heredoc?.type !== 'HereDoc' || !heredoc.delimiter?.quoted || !heredoc.closing)
    return undefined;
  const { text } = heredoc.body;
  // Versions of bash differ on where such a text ends. The one on macOS ends it at a bracket.
  const isClear = !text.includes(heredoc.delimiter.value) && !(process.platform === 'darwin' && text.includes(')'));
  return isClear && heredoc.operator === '<<' ? text.replace(/\n+$/, '') : undefined;
}

/** A tilde expands, and outside bash so may other signs. */
function bare(text: string): string | undefined {
  return /^(?:[\p{L}\p{N}_./:=@%+,^#-]|(?<=\w)~)*$/u.test(text) ? text : undefined;
}

function allOf<Each>(all: (Each | undefined)[]): Each[] | undefined {
  return all.includes(undefined) ? undefined : (all as Each[]);
}

/** For a line that starts with `cd FOLDER &&`, that folder and the rest of the line. */
export function leadingCd(command: string): { folder: string; rest: string } | undefined {
  const [, word, rest] =
    /^\s*cd +([\w./][\w./:@+-]*|'[\w./][^']*'|"[\w./][^"$`\\!]*") *(?:&&|;|\n)(.+)$/s.exec(command) ?? [];
  return word && rest ? { folder: word.replace(/^['"]|['"]$/g, ''), rest: rest.trim() } : undefined;
}

function withoutHarmlessVariables(words: string[]): string[] {
  return words.slice(words.findIndex((word) => !HARMLESS_VARIABLE.test(word)));
}

function isPlain([program = '']: string[]): boolean {
  return !program.includes('=') && !KEYWORD.test(program) && !CHANGES_FOLDER.test(program);
}

export function programName(word: string): string {
  return word.toLowerCase().replace(/^.*\/|\.(?:exe|cmd|bat)$/g, '');
}
