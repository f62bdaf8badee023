// What is known in advance of hosted models. `npm run catalogue` writes the data, and nothing is fetched at run time.
import type { Effort } from '../../../session/choices';
import type { ModelConfig, Prices } from '../../types';

/** Gateways pass these on under their makers' names. */
const MAKERS: [name: RegExp, provider: string][] = [
  [/^claude-/, 'anthropic'],
  [/^(?:gpt-\d|o\d)/, 'openai'],
  [/^gemini-/, 'gemini'],
];

export interface KnownModel {
  window: number;
  output: number;
  images: boolean;
  /** Empty if it does not reason. */
  efforts: Effort[];
  /** Its reasoning is set by a number of tokens, not by a level. */
  budget?: boolean;
  prices?: Prices;
}

/** The data is not loaded for a local model. */
export async function lookUp(
  { provider, model, baseModel }: ModelConfig,
  hosted: boolean,
): Promise<KnownModel | undefined> {
  const name = plainName(baseModel ?? model);
  const maker = MAKERS.find(([pattern]) => pattern.test(name))?.[1];
  if (!hosted && !maker) return undefined;
  const { models } = (await import('./models.json')).default;
  const find = (seller: string | undefined): KnownModel | undefined =>
    Object.entries(models as Record<string, KnownModel>).find(
      ([key]) => key.startsWith(`${seller} `) && plainName(key.slice(key.indexOf(' ') + 1)) === name,
    )?.[1];
  const original = find(maker);
  // A gateway has prices of its own.
  return find(provider) ?? (original && { ...original, prices: undefined });
}

/** One spelling for `us.anthropic.claude-x-4-5-20250929-v1:0`, `anthropic/claude-x-4.5` and their like. */
function plainName(model: string): string {
  return model
    .toLowerCase()
    .replace(/^.*\//, '')
    .replace(/^(?:[a-z-]+\.)+/, '')
    .replace(/(?:-v\d)?:.*$|-v\d$/, '')
    .replace(/-\d{4}-?\d\d-?\d\d$/, '')
    .replaceAll('.', '-');
}
