// One entry of `mcpServers`: how to reach its server, and how to show that to the user.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';
import { HIDDEN, maskTokens } from '../../base/keyShapes';

const DEFAULT_SECONDS = 60;
const MAX_SECONDS = 3_600;
/** Shorter values are switches such as "true", and hiding them would garble messages. */
const SHORTEST_SECRET = 8;
const VARIABLE = /\$\{(?:env:)?([^}:]+(?::(?!-)[^}]*)?)(?::-([^}]*))?\}/g;
const SECRET_FLAG = /^--?[\w-]*(?:token|secret|password|key)$/i;
const WITHHELD = /^(?:ELECTRON_RUN_AS_NODE|HOLDFAST_API_KEY)$/i;

function entrySchema() {
  const scalar = z.pipe(z.union([z.string(), z.number(), z.boolean()], 'expected text'), z.transform(String));
  const trimmed = z.optional(z.string().check(z.trim()));
  const seconds = z.optional(z.number().check(z.positive()));
  return z.object({
    type: z.optional(z.enum(['stdio', 'http', 'streamable-http', 'streamableHttp'])),
    command: trimmed,
    args: z.optional(z.array(scalar)),
    env: z.optional(z.record(z.string(), scalar)),
    cwd: z.optional(z.string()),
    url: trimmed,
    headers: z.optional(z.record(z.string(), scalar)),
    oauth: z.optional(
      z.object({
        clientId: trimmed,
        clientSecret: trimmed,
        callbackPort: z.optional(z.int().check(z.gte(1), z.lte(65_535))),
      }),
    ),
    disabled: z.optional(z.boolean()),
    timeout: seconds,
    startupTimeout: seconds,
  });
}

export type Entry = z.infer<ReturnType<typeof entrySchema>>;

export interface Program {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

export interface Address {
  url: string;
  headers: Record<string, string>;
  /** For a server at which a client cannot register itself. */
  oauth?: Entry['oauth'];
}

export interface Launch {
  reach: Program | Address;
  callSeconds: number;
  startSeconds: number;
  /** Values that must not appear in a failure's text. */
  secrets: string[];
}

export function parseEntry(value: unknown): Entry {
  const parsed = entrySchema().safeParse(value, { error: english().localeError });
  if (!parsed.success)
    throw new Error(
      parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'entry'}: ${message}`).join('; '),
    );
  if (!parsed.data.command === !parsed.data.url) throw new Error('it needs either a "command" or a "url"');
  return parsed.data;
}

/** Fills in the entry's variables. `folder` is where a program runs unless its entry says otherwise. */
export function launchOf(entry: Entry, folder: string): Launch {
  const secrets: string[] = [];
  const folders: Record<string, string> = { workspaceFolder: folder, userHome: homedir() };
  const expand = (text: string): string =>
    text.replace(VARIABLE, (_, name: string, fallback: string | undefined) => {
      if (WITHHELD.test(name)) throw new Error(`the variable ${name} is not given to servers`);
      if (name.startsWith('input:'))
        throw new Error(`Holdfast cannot ask for \${${name}}. Use \${env:NAME} in its place`);
      if (process.env[name]) secrets.push(process.env[name]);
      const value = folders[name] ?? (process.env[name] || (fallback ?? process.env[name]));
      if (value === undefined) throw new Error(`the variable ${name} is not set`);
      return value;
    });
  const expandValues = (record: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, expand(value)]));

  const { command, args = [], env, cwd = '.', url = '', headers, oauth } = entry;
  const [clientId, clientSecret] = [oauth?.clientId, oauth?.clientSecret].map((value) => value && expand(value));
  const reach: Program | Address = command
    ? { command: expand(command), args: args.map(expand), env: expandValues(env), cwd: resolve(folder, expand(cwd)) }
    : {
        url: checkedUrl(expand(url)),
        headers: expandValues(headers),
        oauth: oauth && { ...oauth, clientId, clientSecret },
      };
  secrets.push(...secretsIn(reach));
  return {
    reach,
    callSeconds: Math.min(entry.timeout ?? DEFAULT_SECONDS, MAX_SECONDS),
    startSeconds: Math.min(entry.startupTimeout ?? DEFAULT_SECONDS, MAX_SECONDS),
    secrets: secrets.filter(({ length }) => length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length),
  };
}

function secretsIn(reach: Program | Address): string[] {
  if ('url' in reach) {
    // A server may repeat a token without the "Bearer" before it.
    const headers = Object.values(reach.headers).flatMap((value) => [value, value.replace(/^\w+ +/, '')]);
    return [...headers, reach.oauth?.clientSecret ?? '', ...new URL(reach.url).searchParams.values()];
  }
  const words = reach.args.flatMap((arg) => arg.split(/(?<=^-[\w-]+)=/));
  return [...Object.values(reach.env), ...words.filter((_, index) => SECRET_FLAG.test(words[index - 1] ?? ''))];
}

function checkedUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error('url: expected an http or https address');
  if (url.username || url.password) throw new Error('url: a password belongs in "headers", not in the address');
  return url.href;
}

export function withoutSecrets(text: string, { secrets }: Launch): string {
  return maskTokens(secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text));
}

/** What the user consents to. Variables stay unexpanded; of `env`, `headers` and a query, values are left out. */
export function describeTarget({ command, args = [], env, cwd, url = '', headers, oauth }: Entry): string {
  const client = Object.entries(oauth ?? {}).map(([name, value]) => [name, `${value}`]);
  const parts = command
    ? [[command, ...args].map(quoted).join(' '), cwd && `in ${quoted(cwd)}`, namesOf('variables', env)]
    : [
        quoted(url.replace(/([?&][^=&]*=)([^&]*)/g, hideValue)),
        namesOf('headers', headers),
        namesOf('sign-in', Object.fromEntries(client)),
      ];
  return parts.filter(Boolean).join(' · ');
}

function hideValue(_: string, key: string, value: string): string {
  return key + (variablesIn(value) || '***');
}

function namesOf(what: string, record: Record<string, string> = {}): string {
  const names = Object.entries(record).map(([name, value]) =>
    variablesIn(value) ? `${quoted(name)} (from ${quoted(variablesIn(value))})` : quoted(name),
  );
  return names.length > 0 ? `${what}: ${names.join(', ')}` : '';
}

function variablesIn(value: string): string {
  return [...value.matchAll(VARIABLE)].map(([, name]) => `\${${name}}`).join('');
}

/** Shows where a word ends, and any character that would be invisible or would reorder the line. */
function quoted(word: string): string {
  if (/^[^\s"\p{C}]+$/u.test(word)) return word;
  return JSON.stringify(word).replace(/\p{C}/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}
