import type { Usage } from '../session/types';
import type { Prices } from './types';

/** In dollars. */
export function costOf({ input, output, cached = 0, cacheWrite = 0 }: Usage, prices: Prices): number {
  const fresh = (input - cached - cacheWrite) * prices.input;
  const throughCache = cached * (prices.cached ?? prices.input) + cacheWrite * (prices.cacheWrite ?? prices.input);
  return (fresh + throughCache + output * prices.output) / 1e6;
}
