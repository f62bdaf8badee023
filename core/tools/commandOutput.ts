import * as z from 'zod/mini';
import { defineTool } from './tool';

/** Waiting a little for news keeps a polling model from spinning through its steps. */
const WAIT_SECONDS = 3;

export const commandOutput = defineTool({
  name: 'command_output',
  // It can end only what the agent itself started, which plan mode need not prevent.
  face: { kind: 'read', verb: 'Output of command', verbWith: { stop: 'End command' }, subject: 'id', waits: true },
  description: 'Read the new output of a background command. Set stop to end it.',
  schema: () => z.object({ id: z.string(), stop: z.optional(z.boolean()) }),
  async plan({ id, stop }, { signal, background, progress }) {
    const job = background.get(id);
    return {
      effects: [],
      async run() {
        if (stop) await job.kill();
        else await job.wait({ seconds: WAIT_SECONDS, signal, untilQuiet: true, show: progress });
        return {
          result: {
            text: `${job.read() || '[No new output]'}\n[${job.ending ?? 'Still running'}]`,
            // The card stays long after the command has ended.
            summary: job.ending ?? 'It had not ended yet',
            unsuccessful: job.failed && !stop,
          },
        };
      },
    };
  },
});
