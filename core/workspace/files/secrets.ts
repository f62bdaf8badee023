// Which files are taken to hold secrets. Reading one asks, searches pass over it, and the sandbox hides it.
import { homedir } from 'node:os';
import { join } from 'node:path';

const SECRET_NAME =
  /^(?:\.env(?:\..+)?|.+\.env|\.dev\.vars|[._]netrc|\.git-credentials|\.pgpass|\.pypirc|id_(?:rsa|dsa|ecdsa|ed25519)|.+\.(?:p12|pfx))$/i;
/** Projects commit these to show which variables are needed. */
const SPECIMEN = /(?:^|\.)(?:example|sample|template|dist|defaults|schema)(?:\.|$)/i;

const IN_HOME = `
  .ssh .gnupg .aws .azure .kube .docker .password-store .netrc .npmrc .pypirc .pgpass .git-credentials .vault-token
  .cargo/credentials .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json
  .config/gh .config/gcloud .config/git/credentials .cache/huggingface/token .local/share/keyrings Library/Keychains
  .bash_history .zsh_history .mozilla .config/google-chrome .config/chromium
  .claude/.credentials.json .codex/auth.json .config/github-copilot .config/Code/User .config/code-server
`
  .trim()
  .split(/\s+/);

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !SPECIMEN.test(name);
}

/** Where the user's credentials usually are. `dataFolder` is among them, since it holds every conversation. */
export function credentialPlaces(dataFolder: string): string[] {
  return [dataFolder, ...IN_HOME.map((name) => join(homedir(), name))];
}

/** The one part of the data folder that is there for the model to read. */
export function ownSkillsFolder(dataFolder: string): string {
  return join(dataFolder, 'skills');
}
