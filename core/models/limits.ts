import type { Adapter, ReportedLimits } from './adapter';
import type { Limit, Limits, ModelConfig, Prices } from './types';

// Both guesses lean high: a server corrects one that is too large, and never one that is too small.
const ASSUMED_WINDOW = 128_000;
const ASSUMED_OUTPUT = 16_384;
const PATIENCE_MS = 2_000;

/** Each limit comes from the user, else from the server, else it is assumed and marked so. No price is assumed. */
export async function findLimits(
  config: ModelConfig,
  adapter: Adapter,
  signal: AbortSignal,
): Promise<{ limits: Limits; prices?: Prices; reported: ReportedLimits }> {
  const allGiven = config.contextLength && config.maxOutputTokens && (config.prices || !adapter.reportsPrices);
  const reported = allGiven ? {} : await askServer(adapter, signal);
  const context = choose(config.contextLength, reported.window, ASSUMED_WINDOW);
  const output = choose(config.maxOutputTokens, reported.output, Math.min(ASSUMED_OUTPUT, context.tokens));
  return { limits: { window: context, output }, prices: config.prices ?? reported.prices, reported };
}

async function askServer(adapter: Adapter, signal: AbortSignal): Promise<ReportedLimits> {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
  try {
    return await adapter.reportedLimits(AbortSignal.any([signal, patience.signal]));
  } finally {
    clearTimeout(timer);
  }
}

function choose(user: number | undefined, server: number | undefined, assumed: number): Limit {
  if (user) return { tokens: user, source: 'user' };
  return server ? { tokens: server, source: 'server' } : { tokens: assumed, source: 'assumed' };
}
