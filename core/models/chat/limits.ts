import type { ReportedLimits } from '../adapter';
import { type HttpClient, route } from '../http';
import { type Fields, fieldsOf, firstCount, listOf } from '../json';

/** Reads the model list, and llama.cpp's /props. The size a model was trained with is not its limit. */
export async function reportedLimits(
  http: HttpClient,
  baseUrl: string,
  model: string,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<ReportedLimits> {
  const propsUrl = route(baseUrl, '/props');
  propsUrl.pathname = propsUrl.pathname.replace(/\/v1\/props$/, '/props');
  const [props, list] = await Promise.all(
    [propsUrl, route(baseUrl, '/models')].map((url) => http.optionalJson({ url, headers }, signal)),
  );
  const entry = entryFor(model, list);
  return {
    window: firstCount(
      fieldsOf(fieldsOf(props).default_generation_settings).n_ctx,
      fieldsOf(entry.meta).n_ctx,
      entry.max_model_len,
      entry.loaded_context_length,
      entry.context_length,
      entry.context_window,
      entry.max_context_length,
    ),
    output: firstCount(
      fieldsOf(entry.top_provider).max_completion_tokens,
      entry.max_completion_tokens,
      entry.max_output_tokens,
    ),
  };
}

function entryFor(model: string, list: unknown): Fields {
  const entries = listOf(fieldsOf(list).data ?? list).map(fieldsOf);
  // A server with one model answers to any name.
  return fieldsOf(entries.length === 1 ? entries[0] : entries.find(({ id }) => id === model));
}
