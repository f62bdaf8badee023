import type { Provider } from './adapter';
import * as chatCompletions from './chat/adapter';

export const DEFAULT_PROVIDER = 'openai-compatible';

/** All adapters but the most common are loaded on first use, so that no run pays for protocols it does not speak. */
export const PROVIDERS: Record<string, Provider> = {
  ollama: {
    label: 'Ollama',
    defaultUrl: 'http://127.0.0.1:11434',
    basePath: (path) => path.replace(/\/(v1(\/chat\/completions)?|api(\/chat)?)$/, ''),
    load: () => import('./ollama/adapter'),
  },
  'llama.cpp': chat('llama.cpp', 'http://127.0.0.1:8080/v1'),
  lmstudio: chat('LM Studio', 'http://127.0.0.1:1234/v1'),
  vllm: chat('vLLM', 'http://127.0.0.1:8000/v1'),
  anthropic: {
    label: 'Anthropic',
    defaultUrl: 'https://api.anthropic.com/v1',
    keyVariables: ['ANTHROPIC_API_KEY'],
    basePath: endingIn('/v1', '/messages'),
    load: () => import('./anthropic/adapter'),
  },
  openai: {
    label: 'OpenAI',
    defaultUrl: 'https://api.openai.com/v1',
    keyVariables: ['OPENAI_API_KEY'],
    basePath: under('/v1', '/responses'),
    load: () => import('./responses/adapter'),
  },
  gemini: {
    label: 'Google Gemini',
    defaultUrl: 'https://generativelanguage.googleapis.com/v1beta',
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    basePath: under('/v1beta', '/models'),
    load: () => import('./gemini/adapter'),
  },
  bedrock: {
    label: 'Amazon Bedrock',
    defaultUrl: `https://bedrock-runtime.${process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || 'us-east-1'}.amazonaws.com`,
    keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
    // Bedrock takes what is asked for from the minute's quota.
    usualOutput: 32_000,
    basePath: (path) => path,
    load: () => import('./bedrock/adapter'),
  },
  openrouter: {
    ...chat('OpenRouter', 'https://openrouter.ai/api/v1', 'OPENROUTER_API_KEY'),
    // OpenRouter passes over every provider that allows less than is asked for.
    usualOutput: 32_000,
    basePath: (path) => endingIn('/v1', '/chat/completions')(path || '/api'),
  },
  deepseek: chat('DeepSeek', 'https://api.deepseek.com/v1', 'DEEPSEEK_API_KEY'),
  mistral: chat('Mistral', 'https://api.mistral.ai/v1', 'MISTRAL_API_KEY'),
  azure: {
    ...chat('Azure OpenAI', undefined, 'AZURE_OPENAI_API_KEY'),
    basePath: (path) => under('/openai/v1', '/chat/completions')(path.replace(/\/responses$/, '')),
    load: () => import('./azure/adapter'),
  },
  [DEFAULT_PROVIDER]: chat('OpenAI-compatible server'),
  vscode: { label: "The editor's models", load: () => import('./vscode/adapter') },
};

/** A preset of the Chat Completions adapter. */
function chat(label: string, defaultUrl?: string, keyVariable?: string): Provider {
  const keyVariables = keyVariable ? [keyVariable] : undefined;
  return {
    label,
    defaultUrl,
    keyVariables,
    basePath: under('/v1', '/chat/completions'),
    load: async () => chatCompletions,
  };
}

/** People paste the bare host, the base path or the whole route. A path of their own is kept. */
function under(usualPath: string, route: string): (path: string) => string {
  return (path) => (path.endsWith(route) ? path.slice(0, -route.length) : path) || usualPath;
}

/** For servers whose base path always ends in `version`, whatever comes before. */
function endingIn(version: string, route: string): (path: string) => string {
  return (path) => {
    const base = under(version, route)(path);
    return base.endsWith(version) ? base : base + version;
  };
}
