// Serves a small open model on this machine, for a run that names no model.
import { LLAMA_CPP, type Server, serve } from '../servers/serve';
import { weightsOf } from './weights';

export const LOCAL_MODEL = 'granite-4.0-350m';

/** The server uses the model's own chat template, and always picks the likeliest token. */
export async function serveLocalModel(threads: number): Promise<Server> {
  const weights = await weightsOf(`ibm-granite/${LOCAL_MODEL}`);
  return serve({
    ...LLAMA_CPP,
    launch: ({ port }) => ({
      args: [
        '-m',
        weights,
        ...`--host 127.0.0.1 --port ${port} -c 8192 -np 1 -t ${threads} --temp 0 --jinja`.split(' '),
      ],
    }),
  });
}
