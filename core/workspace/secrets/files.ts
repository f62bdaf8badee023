// Which files are taken to hold secrets. Reading one asks, searches pass over it, and the sandbox hides it.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { ifInReach } from '../../base/errors';
import { decodeUnicode } from '../files/encoding';
import { holdsCredential, isSecretVariable, passwordsIn } from './masking';

const SECRET_NAME =
  /^(?:\.env(?:\..+)?|.+\.env|\.dev\.vars|[._]netrc|\.git-credentials|\.pgpass|\.pypirc|id_(?:rsa|dsa|ecdsa|ed25519)|.+\.(?:p12|pfx))$/i;
/** These are secret only if they hold a credential: a `.pem` may be a public certificate. */
const SUSPECT_NAME =
  /^(?:\.npmrc|\.yarnrc\.yml|\.envrc|.+\.(?:key|pem|p8|tfvars)|[^.]*[_-]key|.*(?:secret|credential|service.?account).*\.(?:json|ya?ml|toml|ini))$/i;
const MAX_JUDGED_BYTES = 256 * 1024;
/** Projects commit these to show which variables are needed. */
const SPECIMEN = /(?:^|\.)(?:example|sample|template|dist|defaults|schema)(?:\.|$)/i;

const IN_HOME = `
  .ssh .gnupg .aws .azure .kube .docker .password-store .netrc .npmrc .pypirc .pgpass .git-credentials .vault-token
  .cargo/credentials .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json
  .config/git/credentials .cache/huggingface/token .local/share/keyrings Library/Keychains .bash_history .zsh_history
  .mozilla .claude/.credentials.json .codex/auth.json
  .m2/settings.xml .gradle/gradle.properties .yarnrc.yml .gemini/oauth_creds.json Library/Cookies Library/Safari
`
  .trim()
  .split(/\s+/);

/** Each system has its own folders for programs' settings, and some programs use Linux's everywhere. */
const SETTINGS_FOLDERS = ['.config', 'Library/Application Support', 'AppData/Roaming', 'AppData/Local'];
const IN_SETTINGS = [
  ...['gh', 'GitHub CLI', 'gcloud', 'github-copilot', 'code-server', 'postgresql', 'gnupg', 'rclone'],
  ...['Code', 'Code - Insiders', 'VSCodium', 'Cursor'].map((editor) => `${editor}/User`),
  ...['google-chrome', 'chromium', 'Google/Chrome', 'Microsoft/Edge', 'Microsoft Edge', 'BraveSoftware'],
  ...['Firefox', 'Mozilla', 'Microsoft/Credentials', 'Microsoft/Protect', 'Microsoft/Windows/PowerShell/PSReadLine'],
];

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !SPECIMEN.test(name);
}

export function isSuspectName(name: string): boolean {
  return SUSPECT_NAME.test(name) && !SPECIMEN.test(name);
}

export function isSecretFile(file: string): boolean {
  const name = basename(file);
  return isSecretName(name) || (isSuspectName(name) && holdsCredential(smallText(file)));
}

/** Empty if it is no small file that can be read. */
function smallText(file: string): string {
  const stats = existsSync(file) ? statSync(file) : undefined;
  const bytes = stats?.isFile() && stats.size <= MAX_JUDGED_BYTES && ifInReach(() => readFileSync(file));
  return bytes ? decodeUnicode(bytes) : '';
}

/**
 * Parts a secret file into its secret values and the settings that are plainly harmless, such as `PORT=3000`.
 * Only a file of settings has any of those.
 */
export function partSecrets(file: string): { values: string[]; harmless?: string } {
  const [values, kept] = [[] as string[], [] as string[]];
  for (const line of smallText(file).split(/\r?\n/)) {
    const [, name, quoted = ''] = /^\s*(?:export +)?([\w@/:.-]{1,100}) *= *(?!=)(.*?)\s*$/.exec(line) ?? [];
    const value = quoted.replace(/^(["'])(.*)\1(?:\s+#.*)?$|\s+#.*/, '$2');
    const random = (line.match(/[\w+-]{20,}/g) ?? []).filter((word) => /\d.*\d.*\d/.test(word));
    const secrets = [...(name && isSecretVariable(name) && value ? [value] : []), ...passwordsIn(line), ...random];
    values.push(...secrets, ...(/^[\w+/=]{40,}$/.test(line) ? [line] : []));
    // A quote that stays open begins a value of several lines.
    if (name && secrets.length === 0 && !holdsCredential(line) && !/^["']/.test(value)) kept.push(`${line}\n`);
  }
  return {
    values,
    harmless: /(?:^|\.)(?:env|npmrc|dev\.vars)(?:\.|$)/i.test(basename(file)) ? kept.join('') : undefined,
  };
}

/** Where the user's credentials usually are. `dataFolder` is among them, since it holds every conversation. */
export function credentialPlaces(dataFolder: string): string[] {
  const moved = [process.env.XDG_CONFIG_HOME, process.env.APPDATA, process.env.LOCALAPPDATA].flatMap(
    (each) => each || [],
  );
  const settings = [...SETTINGS_FOLDERS.map((name) => join(homedir(), name)), ...moved].filter((each) =>
    existsSync(each),
  );
  const inSettings = settings.flatMap((folder) => IN_SETTINGS.map((name) => join(folder, name)));
  return [dataFolder, ...IN_HOME.map((name) => join(homedir(), name)), ...inSettings];
}

/** The one part of the data folder that is there for the model to read. */
export function ownSkillsFolder(dataFolder: string): string {
  return join(dataFolder, 'skills');
}
