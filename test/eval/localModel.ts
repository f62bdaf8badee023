// Serves a small open model on this machine, for a run that names no model.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInOllama, LLAMA_CPP, OLLAMA, type Recipe, type Server, serve } from '../servers/serve';
import { JINJA_TEMPLATE, OLLAMA_TEMPLATE } from '../servers/templates';
import { weightsOf } from './weights';

/** The largest model is only bearable on a processor with fewer bits to a weight. */
const QUANTISATIONS = { '360M': 'Q8_0', '135M': 'Q8_0', '1.7B': 'Q4_0' };

export const SIZES = Object.keys(QUANTISATIONS);

/** SmolLM2's own chat template knows no tools, so both servers get ours. Both always pick the likeliest token. */
const RECIPES: Record<string, (weights: string, name: string, threads: number) => Recipe> = {
  ollama: (weights, name, threads) => ({
    ...OLLAMA,
    prepare: (place, env) =>
      createInOllama(place, env, name, [
        `FROM ${weights}`,
        `PARAMETER num_thread ${threads}`,
        'PARAMETER temperature 0',
        'PARAMETER repeat_penalty 1',
        OLLAMA_TEMPLATE,
      ]),
  }),
  'llama.cpp': (weights, _name, threads) => ({
    ...LLAMA_CPP,
    launch({ home, port }) {
      writeFileSync(join(home, 'chat.jinja'), JINJA_TEMPLATE);
      const serving = `--host 127.0.0.1 --port ${port} -c 8192 -np 1 -t ${threads} --temp 0`;
      return { args: ['-m', weights, ...`${serving} --jinja --chat-template-file chat.jinja`.split(' ')] };
    },
  }),
};

export const SERVERS = Object.keys(RECIPES);

export async function serveLocalModel(
  size: string,
  server: string,
  threads: number,
): Promise<Server & { name: string; quantisation: string }> {
  const name = `SmolLM2-${size}-Instruct`;
  const quantisation = QUANTISATIONS[size];
  const weights = await weightsOf(`HuggingFaceTB/${name}`, quantisation);
  return { name, quantisation, ...(await serve(RECIPES[server](weights, name, threads))) };
}
