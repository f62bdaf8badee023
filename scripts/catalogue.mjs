// `npm run catalogue`: rewrites core/models/limits/catalogue/models.json from the pinned version of pi-ai's data (MIT).
// That package needs a newer Node and brings every vendor's SDK, so it is unpacked here and is no dependency.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { npm, root, run } from './lib/programs.mjs';

const SOURCE = '@earendil-works/pi-ai@1.11.0';
/** Holdfast's name for a provider, and the source's. */
const PROVIDERS = {
  anthropic: 'anthropic',
  openai: 'openai',
  azure: 'azure',
  gemini: 'google',
  bedrock: 'amazon-bedrock',
  deepseek: 'deepseek',
  mistral: 'mistral',
};
const REGION = /^(?:us|us-gov|eu|apac|au|jp|ca|in|global)\./;

function chatModels(folder, name) {
  const byProtocol = JSON.parse(readFileSync(join(folder, 'package/dist/providers/data', `${name}.json`), 'utf8'));
  return Object.values(byProtocol)
    .flatMap(Object.values)
    .filter(({ type }) => type === 'chat');
}

/** The source marks a usual level that a model lacks with null, and lists the two highest only where it has them. */
function effortsOf({ reasoning, thinkingLevelMap: levels = {} }) {
  if (!reasoning) return [];
  const usual = ['off', 'minimal', 'low', 'medium', 'high'].filter((level) => levels[level] !== null);
  return [...usual, ...['xhigh', 'max'].filter((level) => levels[level])].map((level) => level.replace('off', 'none'));
}

function pricesOf({ input, output, cacheRead, cacheWrite }) {
  return { input, output, cached: cacheRead || undefined, cacheWrite: cacheWrite || undefined };
}

function entryOf(model, adaptiveClaudes) {
  const { id, cost, compat } = model;
  const [tier] = cost.tiers ?? [];
  const isOlderClaude = id.includes('claude') && !adaptiveClaudes.some((name) => id.includes(name));
  return {
    window: model.contextWindow,
    output: model.maxTokens,
    images: model.input.includes('image'),
    efforts: effortsOf(model),
    budget: isOlderClaude || compat?.thinkingConfig === 'budget' || undefined,
    prices: { ...pricesOf(cost), long: tier && { above: tier.inputTokensAbove, ...pricesOf(tier) } },
  };
}

const folder = mkdtempSync(join(tmpdir(), 'holdfast-catalogue-'));
try {
  npm('pack', '--silent', '--pack-destination', folder, SOURCE);
  run('tar', ['-xzf', join(folder, readdirSync(folder)[0]), '-C', folder]);
  const adaptive = chatModels(folder, 'anthropic').flatMap(({ id, compat }) =>
    compat?.forceAdaptiveThinking ? id : [],
  );
  const entries = Object.entries(PROVIDERS).flatMap(([provider, name]) =>
    chatModels(folder, name).map((model) => [`${provider} ${model.id.replace(REGION, '')}`, entryOf(model, adaptive)]),
  );
  // Of a Bedrock model's regions, the last one listed stands for all.
  const lines = [...new Map(entries)].map(([key, entry]) => `    ${JSON.stringify(key)}: ${JSON.stringify(entry)}`);
  const text = `{\n  "source": "${SOURCE} (MIT)",\n  "models": {\n${lines.join(',\n')}\n  }\n}\n`;
  writeFileSync(join(root, 'core/models/limits/catalogue/models.json'), text);
} finally {
  rmSync(folder, { recursive: true });
}
