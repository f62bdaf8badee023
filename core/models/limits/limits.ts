import type { Usage } from '../../session/types';
import type { Adapter, ReportedLimits } from '../providers/adapter';
import type { Limit, Limits, ModelConfig, Prices } from '../types';
import type { KnownModel } from './catalogue/catalogue';

// The guesses lean high: a server corrects one that is too large, and never one that is too small.
// A hosted model that the catalogue lacks is most likely newer than it.
const ASSUMED = { window: 128_000, output: 16_384 };
const ASSUMED_HOSTED = { window: 256_000, output: 64_000 };

const LEAN_BELOW_PARAMETERS = 3.5e9;

const PATIENCE_MS = 2_000;
/** For a hosted model of which nothing else is known. */
const LONG_PATIENCE_MS = 10_000;

interface Background {
  hosted: boolean;
  known?: KnownModel;
  usualOutput?: number;
}

/** Each limit comes from the user, else the server, else the catalogue, else it is assumed. No price is assumed. */
export async function findLimits(
  config: ModelConfig,
  adapter: Adapter,
  { hosted, known, usualOutput }: Background,
  signal: AbortSignal,
): Promise<{ limits: Limits; prices?: Prices; reported: ReportedLimits }> {
  const needsPrices = adapter.reportsPrices && !config.prices;
  const needsSize = adapter.reportsSize && !config.tools;
  const allGiven = config.contextLength && config.maxOutputTokens && !needsPrices && !needsSize;
  const reported = allGiven ? {} : await askServer(adapter, signal, hosted && !known ? LONG_PATIENCE_MS : PATIENCE_MS);
  const assumed = hosted ? ASSUMED_HOSTED : ASSUMED;
  const context = choose(config.contextLength, reported.window, known?.window, assumed.window);
  const assumedOutput = Math.min(assumed.output, context.tokens);
  const output = choose(config.maxOutputTokens, reported.output, known?.output, assumedOutput);
  if (usualOutput && output.source !== 'user') output.tokens = Math.min(output.tokens, usualOutput);
  return { limits: { window: context, output }, prices: config.prices ?? reported.prices ?? known?.prices, reported };
}

/** A model of unknown size gets every tool. */
export function isLean({ tools }: ModelConfig, { size = Number.POSITIVE_INFINITY }: ReportedLimits): boolean {
  return tools ? tools === 'lean' : size < LEAN_BELOW_PARAMETERS;
}

/** For after a request, which has made the server load the model. */
export async function learnLoadedWindow(
  adapter: Adapter,
  { limits, reported }: { limits: Limits; reported: ReportedLimits },
  signal: AbortSignal,
): Promise<void> {
  if (!reported.notLoaded || limits.window.source === 'user') return;
  const { window, notLoaded } = await askServer(adapter, signal);
  if (!window || notLoaded) return;
  reported.notLoaded = false;
  limits.window = { tokens: window, source: 'server' };
}

export async function askServer(
  adapter: Adapter,
  signal: AbortSignal,
  patienceMs = PATIENCE_MS,
): Promise<ReportedLimits> {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), patienceMs);
  try {
    return await adapter.reportedLimits(AbortSignal.any([signal, patience.signal]));
  } finally {
    clearTimeout(timer);
  }
}

function choose(
  user: number | undefined,
  server: number | undefined,
  listed: number | undefined,
  assumed: number,
): Limit {
  if (user) return { tokens: user, source: 'user' };
  if (server) return { tokens: server, source: 'server' };
  return listed ? { tokens: listed, source: 'catalogue' } : { tokens: assumed, source: 'assumed' };
}

/** In dollars. */
export function costOf({ input, output, cached = 0, cacheWrite = 0 }: Usage, usual: Prices): number {
  const prices = usual.long && input > usual.long.above ? usual.long : usual;
  const fresh = (input - cached - cacheWrite) * prices.input;
  const throughCache = cached * (prices.cached ?? prices.input) + cacheWrite * (prices.cacheWrite ?? prices.input);
  return (fresh + throughCache + output * prices.output) / 1e6;
}
