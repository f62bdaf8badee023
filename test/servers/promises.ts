// What Holdfast promises on every real server, shown through the real agent.
import { expect } from 'vitest';
import { connect } from '../../core/models/connect';
import type { ModelConfig } from '../../core/models/types';
import { gather } from '../../core/models/wire.test-support.mjs';
import { allEntries } from '../../core/session/selectors';
import { startAgent } from '../support/inProcess';
import { type Sandbox, test } from '../support/sandbox';
import { FILE } from './tinyModel';

/** Enough for the path and a few lines of the file. */
export const CUT_AT_TOKENS = 60;

export function connectTo(config: ModelConfig) {
  const timeouts = { firstTokenSeconds: 50, idleSeconds: 50 };
  return connect({ config, apiKey: 'dummy-key', timeouts }, new AbortController().signal);
}

/** The tiny model repeats its call for ever, so a turn gets one step. */
export function agentOn(box: Sandbox, config: ModelConfig) {
  const run = startAgent(box, { settings: { maxSteps: 1 }, config, host: { connect: () => connectTo(config) } });
  const endings = () => allEntries(run.session()).flatMap((entry) => (entry.kind === 'reply' ? [entry.ending] : []));
  return { ...run, endings };
}

export function keepsItsPromises(config: () => ModelConfig): void {
  test('a whole call is written, and the next request is accepted', async ({ box }) => {
    const run = agentOn(box, config());
    await run.send();
    expect(run.endings()).toEqual([{ kind: 'normal' }]);
    expect(run.calls()).toMatchObject([{ name: 'write_file', status: 'done' }]);
    box.expectFile('demo.py', FILE);

    await run.send('And again.');
    expect(run.endings()).toEqual([{ kind: 'normal' }, { kind: 'normal' }]);
  });

  test('a cut call becomes an exact prefix, and the request to continue is accepted', async ({ box }) => {
    const limited = { ...config(), maxOutputTokens: CUT_AT_TOKENS };
    const run = agentOn(box, limited);
    await run.send();
    const cut = { kind: 'outOfRoom', cause: 'output' };
    expect(run.endings()).toEqual([cut]);
    const [{ path, text }] = run.session().drafts;
    expect(path).toBe('demo.py');
    expect(text).toContain('def step_2');
    expect(text).toBe(FILE.slice(0, text.length));
    expect(box.list()).toEqual([]);

    limited.maxOutputTokens = 1000;
    await run.choose('continue');
    expect(run.endings()).toEqual([cut, { kind: 'normal' }]);
    box.expectFile('demo.py', FILE);
  });

  test('a prompt that is too large is refused, not shortened, and teaches the window', async () => {
    const model = await connectTo(config());
    const { ending } = await gather(model, { request: { messages: [{ role: 'user', text: 'z'.repeat(70_000) }] } });
    expect(ending).toMatchObject({ kind: 'failed', problem: 'tooLarge' });
    expect(model.limits.window.source).toBe('server');
  });
}
