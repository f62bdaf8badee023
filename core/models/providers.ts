import type { Provider } from './adapter';

/** An adapter is loaded on first use, so that no run pays for protocols it does not speak. */
export const PROVIDERS: Record<string, Provider> = {
  'openai-compatible': { basePath: under('/v1', '/chat/completions'), load: () => import('./chat/adapter') },
};

export const DEFAULT_PROVIDER = 'openai-compatible';

/** People paste the bare host, the base path or the whole route. A path of their own is kept. */
function under(usualPath: string, route: string): (path: string) => string {
  return (path) => (path.endsWith(route) ? path.slice(0, -route.length) : path) || usualPath;
}
