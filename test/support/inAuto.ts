// Calls in Auto mode, with the real sandbox.
import { onTestFinished, vi } from 'vitest';
import { startAgent } from './inProcess';
import { call, inOrder } from './replies';

export const shell = (command: string, args = {}) => call('run_command', { command, ...args });

/** A string stands for a command. `told` is the last result. */
export async function inAuto(box, steps, { settings = {}, ...options } = {}) {
  await box.serve(inOrder([steps].flat().map((step) => (typeof step === 'string' ? shell(step) : step))));
  const user = startAgent(box, { settings: { approve: 'auto', ...settings }, ...options });
  await user.send();
  const results = user.calls().map(({ result }) => result.text);
  return { ...user, results, told: results.at(-1) };
}

export function setVariable(name: string, value: string | undefined) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}
