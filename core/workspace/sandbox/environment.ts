// The variables of a sandboxed command: no secrets, its way out through the proxy, and caches that it can write.

import { existsSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { inheritedEnvironment } from '../exec/start';
import { holdsCredential, isSecretVariable, passwordsIn } from '../secrets/masking';
import type { Confinement } from './confinement';

/** Git's settings in the environment can hold tokens, and git fails unless all of them go together. */
const REPLACED = /^GIT_CONFIG_(?:COUNT$|KEY_|VALUE_)|_proxy$/i;
const PROXY_VARIABLES = [
  ...['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY', 'npm_config_proxy', 'npm_config_https_proxy'],
  ...['YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY', 'CARGO_HTTP_PROXY'],
];
const OWN_LOOPBACK = 'localhost,.localhost,127.0.0.1,::1,0.0.0.0';
const GIT_SETTINGS = {
  // Its clean-up would be ended half-way, with the command.
  'gc.auto': '0',
  'maintenance.auto': 'false',
  // Noting a new branch's upstream would write to the protected configuration.
  'branch.autoSetupMerge': 'false',
};

/** By variable, where in the home folder a cache is by default. Those without a place are in the first on Linux. */
const CACHES: Record<string, string | undefined> = {
  XDG_CACHE_HOME: '.cache',
  npm_config_cache: '.npm',
  CARGO_HOME: '.cargo',
  GOPATH: 'go',
  YARN_GLOBAL_FOLDER: '.yarn/berry',
  BUN_INSTALL_CACHE_DIR: '.bun/install/cache',
  GOMODCACHE: undefined,
  GOCACHE: undefined,
  PIP_CACHE_DIR: undefined,
  UV_CACHE_DIR: undefined,
  YARN_CACHE_FOLDER: undefined,
};
/** These also hold programs and settings, which a cache that starts empty must not lose. */
const MIXED = ['XDG_CACHE_HOME', 'CARGO_HOME'];
const WRITTEN = /^(?:uv|pip|pypoetry|go-build|yarn|pnpm|node|node-gyp|deno|pre-commit|registry|git|\..*-cache.*)$/;

export interface Cache {
  variable: string;
  /** Where the user's own is. Absent if there is none yet. */
  place?: string;
}

export function cachesFor(roots: string[]): Cache[] {
  // Without it, pnpm would start a store in the project. With it, npm warns of a setting that it does not know.
  const usesPnpm = roots.some((root) => existsSync(join(root, 'pnpm-lock.yaml')));
  const all = { ...CACHES, ...(usesPnpm && { npm_config_store_dir: '.local/share/pnpm/store' }) };
  return Object.entries(all).flatMap(([variable, inHome]) => {
    const place = process.env[variable] || (inHome && join(homedir(), inHome));
    if (!place && process.platform === 'linux') return [];
    return { variable, place: place && existsSync(place) ? realpathSync(place) : undefined };
  });
}

/** For a cache that cannot be laid over the user's own. */
export function emptyCache({ variable, place }: Cache, parent: string): string {
  const folder = join(parent, variable);
  if (existsSync(folder)) return folder;
  mkdirSync(folder, { recursive: true });
  if (place && MIXED.includes(variable))
    for (const name of readdirSync(place)) if (!WRITTEN.test(name)) symlinkSync(join(place, name), join(folder, name));
  return folder;
}

/** `caches` gives a folder for each of their variables. */
export function environmentFor(
  { scratch, gitSettings }: Confinement,
  caches: Record<string, string>,
  proxyPort: number | undefined,
): NodeJS.ProcessEnv {
  const harmless = Object.entries(inheritedEnvironment()).filter(
    ([name, value = '']) =>
      !REPLACED.test(name) && !isSecretVariable(name) && !holdsCredential(value) && passwordsIn(value).length === 0,
  );
  const proxy = proxyPort && `http://127.0.0.1:${proxyPort}`;
  const settings = Object.entries({ ...GIT_SETTINGS, ...gitSettings, ...(proxy && { 'http.proxy': proxy }) });
  return {
    ...Object.fromEntries([
      ...harmless,
      ...(proxy ? PROXY_VARIABLES.map((name) => [name, proxy]) : []),
      ...settings.flatMap(([key, value], at) => [
        [`GIT_CONFIG_KEY_${at}`, key],
        [`GIT_CONFIG_VALUE_${at}`, value],
      ]),
    ]),
    ...caches,
    GIT_CONFIG_COUNT: String(settings.length),
    no_proxy: OWN_LOOPBACK,
    NO_PROXY: OWN_LOOPBACK,
    TMPDIR: scratch,
    // Git's complaints are read in English.
    LANGUAGE: 'en',
    // A hard link cannot lead from the cache into the workspace, and uv would warn of that each time.
    UV_LINK_MODE: 'copy',
  };
}
