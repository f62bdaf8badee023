// Reads the small part of shell syntax in which a command is nothing but its words.
export type Dialect = 'posix' | 'powershell';

interface Syntax {
  /** A word: bare characters, and quoted text in which nothing expands. */
  word: RegExp;
  /** Redirections that touch no file. */
  harmless: RegExp;
}

const SYNTAX: Record<Dialect, Syntax> = {
  // Wildcards are left out too: a file's name could turn into an option.
  posix: {
    word: /^(?:[\w./:=@%+,^-]|(?<=\w)~|'[^'\0]*'|"[^"$`\\!\0]*")+/,
    harmless: /^(?:2>&1|1?>&2|[12]?> ?\/dev\/null)(?=[ \t\n;|]|&&|$)/,
  },
  // Quotes and percent signs are read a second time when the program is a batch file, as npm is.
  powershell: { word: /^[\w./:=+-]+/, harmless: /^2>&1(?=[ \t\n;|]|$)/ },
};
const SEPARATOR = /^(?:&&|\|\||[;|\n])/;
const KEYWORD =
  /^(?:if|then|else|elif|fi|for|foreach|while|until|do|done|case|esac|select|function|time|coproc|switch|try)$/i;
/** These change how a program behaves, but not which program runs. */
const HARMLESS_VARIABLE =
  /^(?:CI|DEBUG|NODE_ENV|NO_COLOR|FORCE_COLOR|TZ|LANG|LC_ALL|RUST_BACKTRACE|RUST_LOG|PYTHONUNBUFFERED)=/;
/** The words do not show where a folder's name leads, and the commands that follow would run there. */
const CHANGES_FOLDER = /^(?:cd|cd\.\.|chdir|pushd|popd|sl|\w+-location|[a-z]:)$/i;

/** The words of each simple command in a line, or undefined if any of it is not plainly understood. */
export function parseCommand(command: string, dialect: Dialect): string[][] | undefined {
  const { word, harmless } = SYNTAX[dialect];
  const parts: string[][] = [[]];
  let rest = command;
  for (;;) {
    rest = rest.replace(/^[ \t]+/, '');
    if (rest === '') break;
    const [separator, redirection] = [SEPARATOR.exec(rest)?.[0], harmless.exec(rest)?.[0]];
    const token = separator ?? redirection ?? word.exec(rest)?.[0];
    if (token === undefined) return undefined;
    rest = rest.slice(token.length);
    if (separator) parts.push([]);
    else if (!/^(?:[ \t\n;|&]|$)/.test(rest)) return undefined;
    else if (!redirection) parts.at(-1)?.push(token.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  }
  const commands = parts.filter((words) => words.length > 0).map(withoutHarmlessVariables);
  return commands.length > 0 && commands.every(isPlain) ? commands : undefined;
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
