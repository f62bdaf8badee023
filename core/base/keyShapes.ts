// What keys and tokens look like, for those that nobody has told us about.

/** The prefixes that vendors give their keys, and the start of a JSON web token. */
const VENDOR_KEY =
  /(?<![\w-])(?:sk-|gsk_|xai-|hf_|nvapi-|gh[opsu]_|github_pat_|glpat-|xox[abp]-|AIza|ABSK|eyJ)[\w.+/=-]{16,}/g;
const AFTER_SCHEME = /\b(Bearer +)(?=\S*[\d_-])[\w.+/=~-]{8,}/gi;
const AFTER_NAME =
  /((?:token|secret|password|api[_-]?key|[?&]key)"?(?:=|": ?)"?|--[\w-]{0,30}(?:token|secret|password|key) )(?!\$\{)[^\s"&]{8,}/gi;
const IN_ADDRESS = /(:\/\/[^\s/:@]*:)(?!\$\{)[^\s/@]+(?=@)/g;

export const HIDDEN = '[hidden]';

export function maskTokens(text: string): string {
  const labelled = [AFTER_SCHEME, AFTER_NAME, IN_ADDRESS];
  return labelled.reduce((rest, shape) => rest.replace(shape, `$1${HIDDEN}`), text).replace(VENDOR_KEY, HIDDEN);
}

/** Some keys have no prefix, and are only a long run of letters and digits. */
export function holdsToken(text: string): boolean {
  return maskTokens(text) !== text || /^(?=.*\d)[a-z\d]{32,}$/i.test(text);
}
