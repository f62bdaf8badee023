import { checkConfig, checkKey } from '../../config';
import { asFailure, explain, Failure, quote } from '../../failure';
import { type Fields, firstCount, textOf } from '../../json';
import { httpClient } from '../../net/http';
import type { ModelAccess, PullProgress } from '../../types';
import { jsonLines } from './jsonLines';
import { endpoint } from './request';

/** Has Ollama download `config.model`. Rejects with a message fit to show, or with the reason of `signal`. */
export async function pullModel(
  given: ModelAccess,
  onProgress: (progress: PullProgress) => void,
  signal: AbortSignal,
): Promise<void> {
  const connection = { ...given, config: checkConfig(given.config), apiKey: checkKey(given.apiKey) };
  const { config, apiKey } = connection;
  const request = endpoint(connection, '/api/pull', { model: config.model, stream: true });
  let succeeded = false;
  const reader = jsonLines(request.url, (line) => {
    if (line.error) throw new Failure('server', 'Check its name and the network.', { said: textOf(line.error) });
    onProgress({ status: quote(textOf(line.status), apiKey), fraction: fractionOf(line) });
    succeeded = line.status === 'success';
    return succeeded;
  });
  try {
    await httpClient(connection).exchange(request, reader, signal);
    if (!succeeded) throw new Failure('server', 'The download ended early. Try again: it goes on where it stopped.');
  } catch (cause) {
    signal.throwIfAborted();
    throw new Error(`Ollama could not download ${config.model}. ${explain(asFailure(cause), apiKey)}`, { cause });
  }
}

function fractionOf({ completed, total }: Fields): number | undefined {
  const size = firstCount(total);
  return size && Math.min(1, (firstCount(completed) ?? 0) / size);
}
