import { isObject } from '../base/values';
import { EFFORTS } from '../session/choices';
import { fieldsOf, isCount } from './json';
import type { Provider } from './providers/adapter';
import { DEFAULT_PROVIDER, PROVIDERS } from './providers/list';
import type { ModelConfig } from './types';

const EXAMPLE_URL = 'http://127.0.0.1:8080/v1';
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const UNSENDABLE = /[^\x20-\x7e]/;
/** These describe the bytes on the wire, and a value of the user's would garble them. */
const RESERVED_HEADERS = ['host', 'connection', 'content-length', 'transfer-encoding', 'accept-encoding'];
/** These carry the conversation, or say how the reply is to be read. */
const RESERVED_FIELDS = ['messages', 'input', 'contents', 'stream'];
/** What comes along when a key is copied from a script or from a request. */
const AROUND_KEY = /^(?:[\s"'`“”‘’]|authorization:|bearer\s)+|[\s"'`“”‘’]+$/gi;

/** Normalises a configuration as people type it, and throws if it cannot work. */
export function checkConfig(given: ModelConfig): ModelConfig {
  const config = checkServer(given);
  if (!config.model) throw new Error('No model is named. Give the name that the server knows it by.');
  checkTokens(config.maxOutputTokens, 'output limit');
  checkTokens(config.contextLength, 'context length');
  checkPrices(config.prices);
  checkExtraBody(config.extraBody);
  const { temperature } = config;
  if (temperature !== undefined && !(typeof temperature === 'number' && temperature >= 0)) {
    throw new Error('The temperature must be a number from 0 up.');
  }
  return {
    ...config,
    effort: checkEffort(config.effort),
    tools: checkTools(config.tools),
    baseModel: trimmed(config.baseModel, 'base model') || undefined,
  };
}

function checkEffort(typed: unknown): ModelConfig['effort'] {
  const word = trimmed(typed, 'reasoning effort').toLowerCase();
  const effort = EFFORTS.find((level) => level === (word === 'off' ? 'none' : word));
  if (word && !effort) throw new Error(`The reasoning effort is one of ${EFFORTS.join(', ')}; not "${word}".`);
  return effort;
}

/** Undefined where the model's size is to decide. */
function checkTools(typed: unknown): ModelConfig['tools'] {
  const word = trimmed(typed, 'set of tools').toLowerCase() || 'auto';
  if (word === 'lean' || word === 'full') return word;
  if (word !== 'auto') throw new Error(`The set of tools is one of auto, lean, full; not "${word}".`);
  return undefined;
}

function checkExtraBody(extra: unknown): void {
  if (extra === undefined) return;
  if (!isObject(extra)) throw new Error('extraBody must be names with values, such as {"top_p": 0.9}.');
  const reserved = RESERVED_FIELDS.find((name) => name in extra);
  if (reserved) throw new Error(`extraBody cannot set "${reserved}". Remove it.`);
}

/** The part of `checkConfig` that applies before a model is chosen. */
export function checkServer(given: ModelConfig): ModelConfig {
  const provider = providerName(given.provider);
  const { basePath, defaultUrl } = providerNamed(provider);
  const config = { ...given, provider, model: trimmed(given.model, 'model name') };
  if (given.headers !== undefined) config.headers = checkHeaders(given.headers);
  if (!basePath) return config;
  const address = trimmed(config.baseUrl, 'base URL') || defaultUrl;
  if (!address) throw new Error(`The provider ${provider} needs a base URL, such as ${EXAMPLE_URL}.`);
  return { ...config, baseUrl: checkUrl(address, basePath) };
}

export function providerNamed(typed: string): Provider {
  const name = providerName(typed);
  const provider = Object.hasOwn(PROVIDERS, name) ? PROVIDERS[name] : undefined;
  if (!provider) throw new Error(`Unknown provider "${name}". Use one of: ${Object.keys(PROVIDERS).join(', ')}.`);
  return provider;
}

export function checkKey(apiKey: string | undefined): string | undefined {
  const key = apiKey?.replace(AROUND_KEY, '');
  if (key && UNSENDABLE.test(key)) {
    throw new Error('The API key holds a line break or another character that cannot be sent. Copy it again.');
  }
  return key || undefined;
}

function providerName(typed: unknown): string {
  return trimmed(typed, 'provider').toLowerCase() || DEFAULT_PROVIDER;
}

// A value may be a secret, and so may a bad name, such as a whole header line. Neither is quoted.
function checkHeaders(headers: unknown): Record<string, string> {
  if (!isObject(headers)) throw new Error('The headers must be names with values, such as {"X-Team": "tools"}.');
  const checked = Object.entries(headers).map(([typedName, typedValue]) => {
    const name = typedName.trim().toLowerCase();
    if (!HEADER_NAME.test(name)) throw new Error("A header's name is empty, or holds a space, a colon or the like.");
    if (RESERVED_HEADERS.includes(name)) throw new Error(`The header ${name} cannot be changed. Remove it.`);
    const value = trimmed(typedValue, `value of the header ${name}`);
    if (UNSENDABLE.test(value)) {
      throw new Error(`The header ${name} holds a line break or another character that cannot be sent.`);
    }
    return [name, value];
  });
  return Object.fromEntries(checked);
}

function checkPrices(prices: unknown): void {
  if (prices === undefined) return;
  const { input, output, cached = 0, cacheWrite = 0 } = fieldsOf(prices);
  if (![input, output, cached, cacheWrite].every((price) => typeof price === 'number' && price >= 0)) {
    throw new Error('The prices must be dollars for a million tokens, such as {"input": 3, "output": 15}.');
  }
}

// The messages do not quote the address: a key pasted into the wrong box would end up in the journal.
function checkUrl(address: string, basePath: (path: string) => string): string {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new Error(`The base URL is not an http:// or https:// address, such as ${EXAMPLE_URL}.`);
  }
  const url = new URL(address);
  if (url.username || url.password) {
    throw new Error('The base URL must not hold a user name or password. Set an API key instead.');
  }
  return url.origin + basePath(url.pathname.replace(/\/+$/, '')) + url.search;
}

function trimmed(value: unknown, what: string): string {
  if (value === undefined) return '';
  if (typeof value !== 'string') throw new Error(`The ${what} must be text.`);
  return value.trim();
}

function checkTokens(value: unknown, what: string): void {
  if (value !== undefined && !isCount(value)) throw new Error(`The ${what} must be a whole number above zero.`);
}
