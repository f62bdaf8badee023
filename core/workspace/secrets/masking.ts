// Recognising credentials by what they look like, and masking them in what the model or the journal is to get.
// These shapes meet source code too, so they are narrower than those for a setting that is shown to the user.

import { withoutKeys } from '../../models/knownKeys';

/** No language gives this a meaning, so a write that holds it is known to be a mistake. */
export const MASK = '[secret hidden]';

/** For variables, such as `DB_PASS` and `npm_config_authToken`. */
const SECRET_NAME =
  /(?:^|[_.:-])(?:KEY|TOKEN|SECRET|PASS|PASSPHRASE|CREDENTIALS|SALT|DSN)(?:[_.-]|$)|PASSW(?:OR)?D|_PWD$|_AUTH(?:_SOCK)?$|(?:API|AUTH)(?:KEY|TOKEN|IDENT)/i;
/** A vendor's prefix, and then a long run that has a digit and does not begin like a name. */
const VENDOR_KEY =
  /(?<![\w-])(?:sk-|[sr]k_live_|gsk_|xai-|hf_|nvapi-|npm_|pypi-|gh[opsur]_|github_pat_|glpat-|xox[abp]-|AIza|ABSK|AKIA|SG\.)(?=[\w.-]{0,80}\d)(?![a-z_]{12})[\w.-]{16,}/g;
const WEB_TOKEN = /(?<![\w-])eyJ[\w-]{8,4000}\.eyJ[\w-]{8,8000}\.[\w-]{16,}/g;
/** A password of a few plain letters is an example, and one that begins with a sign is a variable. */
const IN_ADDRESS = /(:\/\/[^\s/:@]{0,100}:)(?![$%{<*]|[A-Za-z_]{1,10}@)[^\s/@"']{1,200}(?=@)/g;
const IN_NPMRC = /((?:\b_auth(?:Token)?|\b_password) ?= ?"?|\bnpmAuth(?:Token|Ident): *["']?)(?![$<{])[\w+/=.:-]{8,}/g;
/** `API_KEY=…`, with a value that has a digit and is neither a variable nor a call. */
const IN_VARIABLE =
  /((?:PASSW(?:OR)?D|_PWD|_PASS|SECRET|TOKEN|_KEY)=["']?)(?![$<{%])(?=[^\s"']{0,80}\d)[^\s"'()[\]]{8,}(?=["'\s]|$)/g;
/** `"token": "…"` and `Bearer …`, with a long value that has three digits. */
const AFTER_NAME =
  /((?:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)["']? ?[:=] ?["']?|\bBearer )(?=(?:[a-z+/_-]{0,40}\d){3})[\w+/=-]{20,}/gi;
/** As JSON holds a private key, or a shell that has joined its lines. */
const KEY_IN_ONE_LINE = /(PRIVATE KEY-----)(?:\\[rn]|[\w+/=]| (?=[\w+/]{16})){40,8000}/g;
const KEY_BEGINS = /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----\s*$/;

export function isSecretVariable(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** Masking an ordinary word or number wherever it stands would garble more than it hides. */
function isDistinctive(value: string): boolean {
  return value.length >= 8 && !/^(?:[A-Za-z][a-z_ -]{0,15}|[\d.]+|[~/$].*)$/.test(value);
}

export function holdsCredential(text: string): boolean {
  return new Masker([]).mask(text) !== text;
}

/** The passwords in the addresses that a text holds, however plain they are. */
export function passwordsIn(text: string): string[] {
  return Array.from(text.matchAll(/:\/\/[^\s/:@]{0,100}:([^\s/@]{1,200})@/g), ([, password = '']) => password);
}

/** `known`: values that are secret whatever they look like. Those in the environment are added. */
export function maskerFor(known: Iterable<string> = []): Masker {
  const inEnvironment = Object.entries(process.env).flatMap(([name, value = '']) =>
    isSecretVariable(name) && !name.startsWith('GIT_CONFIG_KEY_') ? value : passwordsIn(value),
  );
  return new Masker([...known, ...inEnvironment].filter(isDistinctive));
}

/** Masks one text, which may come in parts that end with a line. */
export class Masker {
  private isInKey = false;

  constructor(private readonly known: string[]) {}

  mask(text: string): string {
    const exact = this.known.reduce((rest, value) => rest.replaceAll(value, MASK), withoutKeys(text, MASK));
    const labelled = [IN_ADDRESS, IN_NPMRC, IN_VARIABLE, AFTER_NAME, KEY_IN_ONE_LINE];
    const shaped = labelled
      .reduce((rest, shape) => rest.replace(shape, `$1${MASK}`), exact)
      .replace(VENDOR_KEY, MASK)
      .replace(WEB_TOKEN, MASK);
    return this.isInKey || shaped.includes('PRIVATE KEY')
      ? shaped.replace(/.+/g, (line) => this.maskKey(line))
      : shaped;
  }

  /** A line of a private key may follow a line number, a file's name or a diff's sign. */
  private maskKey(line: string): string {
    const wasInKey = this.isInKey;
    const body = wasInKey && !line.includes('-----') && line.length < 400 ? /[\w+/=-]+$/.exec(line) : null;
    this.isInKey = KEY_BEGINS.test(line) || body !== null || (wasInKey && line.endsWith(MASK));
    return body ? line.slice(0, body.index) + MASK : line;
  }
}

/** `before` is the text that `after` replaces. */
export function throwIfAddsMask(before: string, after: string): void {
  if (after.includes(MASK) && after.split(MASK).length > before.split(MASK).length)
    throw new Error(
      `"${MASK}" stands for a value that you were not shown, and must not be saved. Leave those lines as they are`,
    );
}
