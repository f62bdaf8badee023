import type { Provider } from './adapter';
import { isCount } from './json';
import { DEFAULT_PROVIDER, PROVIDERS } from './providers';
import type { ModelConfig } from './types';

const EXAMPLE_URL = 'http://127.0.0.1:8080/v1';

/** Normalises a configuration as people type it, and throws if it cannot work. */
export function checkConfig(config: ModelConfig): ModelConfig {
  const provider = trimmed(config.provider, 'provider').toLowerCase() || DEFAULT_PROVIDER;
  const { basePath, defaultUrl } = providerNamed(provider);
  const model = trimmed(config.model, 'model name');
  if (!model) throw new Error('No model is named. Give the name that the server knows it by.');
  checkTokens(config.maxOutputTokens, 'output limit');
  checkTokens(config.contextLength, 'context length');
  if (!basePath) return { ...config, provider, model };
  const address = trimmed(config.baseUrl, 'base URL') || defaultUrl;
  if (!address) throw new Error(`The provider ${provider} needs a base URL, such as ${EXAMPLE_URL}.`);
  return { ...config, provider, model, baseUrl: checkUrl(address, basePath) };
}

export function providerNamed(name: string): Provider {
  const provider = Object.hasOwn(PROVIDERS, name) ? PROVIDERS[name] : undefined;
  if (!provider) throw new Error(`Unknown provider "${name}". Use one of: ${Object.keys(PROVIDERS).join(', ')}.`);
  return provider;
}

export function checkKey(apiKey: string | undefined): string | undefined {
  const key = apiKey?.trim();
  if (key && /[^\x20-\x7e]/.test(key)) {
    throw new Error('The API key holds a line break or another character that cannot be sent. Copy it again.');
  }
  return key || undefined;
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
