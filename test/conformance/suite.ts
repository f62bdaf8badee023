// What every adapter must do. After each reply, however it ended, the next request must be one the server accepts.
import { describe, expect, test } from 'vitest';
import { buildMessages } from '../../core/agent/context/messages';
import type { Message, ModelRequest } from '../../core/models/types';
import { gather } from '../../core/models/wire.test-support.mjs';
import type { Entry } from '../../core/session/types';
import { type Feature, LIMITS, openHttp, type Peer, type Script, type Step, type Wire } from './wire';

export * from './wire';

const usage = { input: 120, output: 9 };
const PROSE = 'Café "ok" 😀\nsecond line';
const THOUGHT = 'First read, then write.';
const READ = { name: 'read_file', args: '{"path":"a.txt"}' };
const WRITE = { name: 'write_file', args: JSON.stringify({ path: 'b.txt', content: PROSE }) };
const CUT = { name: 'write_file', args: '{"path":"b.txt","content":"one\\ntwo \\ud83d', cut: true };
const DONE: Step = { script: { text: 'Done.', usage, finish: 'normal' } };
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const TOOLS = [toolSpec('read_file', 'path'), toolSpec('write_file', 'path', 'content')];
const GO: Entry = { kind: 'user', id: 'u1', text: 'Go.' };

/** The ways to cut a reply: what the protocol needs for it, how it is sent, and the ending it must give. */
const CUTS: [Feature, Script['finish'], 'drop' | undefined, object][] = [
  ['length', 'length', undefined, { kind: 'outOfRoom', cause: 'output' }],
  ['drop', 'none', 'drop', { kind: 'interrupted', cause: 'drop' }],
  ['eof', 'none', undefined, { kind: 'interrupted', cause: 'eof' }],
  ['error', 'error', undefined, { kind: 'interrupted', cause: 'error' }],
];

export function conformance(wire: Wire): void {
  const has = (feature: Feature) => !wire.lacks?.includes(feature);
  const reasoning = has('reasoning') ? THOUGHT : undefined;
  const open = (steps: Step[], idleSeconds = 50) =>
    wire.open?.(steps, idleSeconds) ?? openHttp(wire, steps, idleSeconds);

  async function ask(peer: Peer, request: Partial<ModelRequest> = {}, stopAt = undefined) {
    const got = await gather(peer.model, { request: { tools: TOOLS, ...request }, stopAt });
    wire.check(peer.requests.at(-1));
    return got;
  }

  /** Sends `messages`, and returns the text of the request, which the server must have accepted. */
  async function expectAccepted(peer: Peer, messages: Message[], tools = TOOLS): Promise<string> {
    expect(await ask(peer, { messages, tools })).toMatchObject({ text: 'Done.', ending: { kind: 'normal' } });
    const sent = JSON.stringify(peer.requests.at(-1).body);
    for (const { result } of messages.flatMap((message) => (message.role === 'user' ? [] : message.calls))) {
      expect(sent).toContain(result);
    }
    return sent;
  }

  /** Gets one reply, then carries the conversation on: by itself, after a user's message, and with no tools. */
  async function converse(step: Step, { idleSeconds = 50, stopAt = undefined } = {}) {
    const peer = await open([step, DONE, DONE, DONE], idleSeconds);
    const got = await ask(peer, {}, stopAt);
    if ('script' in step && step.after === 'hang') await expect.poll(peer.hangUps, { timeout: 20_000 }).toBe(1);
    const history = [GO, replyEntry(got, peer.model.name)];
    await expectAccepted(peer, messagesOf(history, peer));
    await expectAccepted(peer, messagesOf([...history, { kind: 'user', id: 'u2', text: 'And now?' }], peer));
    await expectAccepted(peer, messagesOf(history, peer), []);
    return { ...got, model: peer.model };
  }

  describe(`${wire.provider} conforms`, () => {
    test('text arrives exactly', async () => {
      const got = await converse({ script: { text: PROSE, usage, finish: 'normal' } });
      expect(got).toMatchObject({ text: PROSE, reasoning: '', calls: [], ending: { kind: 'normal' } });
    });

    test('an empty reply ends normally', async () => {
      const got = await converse({ script: { usage, finish: 'normal' } });
      expect(got).toMatchObject({ text: '', calls: [], ending: { kind: 'normal' } });
    });

    if (reasoning) {
      test('reasoning is kept apart from text', async () => {
        const got = await converse({ script: { reasoning, text: PROSE, usage, finish: 'normal' } });
        expect(got).toMatchObject({ reasoning, text: PROSE, ending: { kind: 'normal' } });
      });
    }

    test('parallel calls stay apart and in order', async () => {
      const got = await converse({ script: { reasoning, calls: [READ, WRITE, READ], usage, finish: 'normal' } });
      expect(got.ending).toEqual({ kind: 'normal' });
      expect(got.calls.map(parsed)).toEqual([READ, WRITE, READ].map(parsed));
    });

    if (has('usage')) {
      test('usage counts cached tokens as input', async () => {
        const counts = has('cachedUsage') ? { ...usage, cached: 100 } : usage;
        const got = await converse({ script: { text: PROSE, usage: counts, finish: 'normal' } });
        expect(got.usage).toMatchObject(counts);
      });

      test('a reply that used its whole output limit is cut, whatever its label', async () => {
        const full = { ...usage, output: LIMITS.maxOutputTokens };
        const got = await converse({ script: { calls: [WRITE], usage: full, finish: 'normal' } });
        expect(got.ending).toEqual({ kind: 'outOfRoom', cause: 'output' });
      });
    }

    for (const [feature, finish, after, ending] of CUTS.filter(([feature]) => has(feature))) {
      test(`${feature}: text that arrived is kept`, async () => {
        const got = await converse({ script: { reasoning, text: PROSE, usage, finish }, after });
        expect(got).toMatchObject({ text: PROSE, ending });
      });

      test(`${feature}: a cut call is never completed, and the one before it is whole`, async () => {
        // A server that sends only whole JSON has closed the cut call.
        const calls = [READ, has('partialArguments') ? CUT : WRITE];
        const got = await converse({ script: { reasoning, text: PROSE, calls, usage, finish }, after });
        expect(got.ending).toMatchObject(ending);
        expect(parsed(got.calls[0])).toEqual(parsed(READ));
        const args = has('partialArguments') ? CUT.args : WRITE.args.slice(0, -'"}'.length);
        expect(got.calls.slice(1)).toEqual([{ name: CUT.name, args }]);
      });

      // An error that says that the server is busy is tried again instead.
      if (reasoning && feature !== 'error') {
        test(`${feature}: reasoning that arrived is kept`, async () => {
          expect(await converse({ script: { reasoning, usage, finish }, after })).toMatchObject({ reasoning, ending });
        });
      }

      if (has('partialArguments')) {
        test(`${feature}: a call cut before its arguments is not given any`, async () => {
          const got = await converse({ script: { calls: [{ ...CUT, args: '' }], usage, finish }, after });
          expect(got).toMatchObject({ calls: [{ name: CUT.name, args: '' }], ending });
        });
      }
    }

    for (const finish of (['filtered', 'unknown'] as const).filter(has)) {
      test(`${finish}: the reply is refused, though its call is whole`, async () => {
        const got = await converse({ script: { text: PROSE, calls: [WRITE], usage, finish } });
        expect(got.ending.kind).toBe('refused');
      });
    }

    const hanging: Step = {
      script: { reasoning, text: PROSE, calls: [has('partialArguments') ? CUT : WRITE], usage, finish: 'none' },
      after: 'hang',
    };

    test.each([...(reasoning ? ['reasoning'] : []), 'text', 'call'])('Stop in %s hangs up', async (type) => {
      const got = await converse(hanging, { stopAt: (event) => event.type === type });
      expect(got.ending).toEqual({ kind: 'stopped' });
    });

    test('a server that falls silent is hung up on', async () => {
      const got = await converse(hanging, { idleSeconds: 0.5 });
      expect(got).toMatchObject({ text: PROSE, ending: { kind: 'interrupted', cause: 'idle' } });
    });

    if (wire.tooLarge) {
      test('a prompt that is too large is named as that', async () => {
        const got = await converse({ refusal: wire.tooLarge });
        expect(got.ending).toMatchObject({ kind: 'failed', problem: 'tooLarge' });
        expect(got.model.limits.window.tokens).toBe(Math.min(wire.tooLarge.window ?? Infinity, LIMITS.contextLength));
      });
    }

    if (wire.badHistory) {
      test('a history that the server refuses is a rejection', async () => {
        expect((await converse({ refusal: wire.badHistory })).ending).toMatchObject({ problem: 'rejected' });
      });
    }

    if (has('images')) {
      test('an image is sent with its message', async () => {
        const images = [{ mediaType: 'image/png', data: PNG }];
        const sent = await expectAccepted(await open([DONE]), [{ role: 'user', text: 'What is this?', images }]);
        expect(sent).toContain(PNG);
        expect(sent).toContain('What is this?');
      });
    }

    test.each([[undefined], ['foreign'], [['foreign']], [{ other: [{ type: 'thinking', signature: 'foreign' }] }]])(
      "another provider's history is accepted, signed with %j",
      async (signed) => {
        const peer = await open([DONE]);
        const reply = replyEntry({ text: '', reasoning: THOUGHT, calls: [READ, CUT], signed }, peer.model.name);
        expect(await expectAccepted(peer, messagesOf([GO, reply], peer))).not.toContain('foreign');
      },
    );

    if (!wire.open) {
      test("the user's headers are sent", async () => {
        const peer = await open([DONE]);
        await ask(peer);
        expect(peer.requests[0].headers['x-team']).toBe('blue');
      });
    }
  });
}

function toolSpec(name: string, ...required: string[]) {
  const properties = Object.fromEntries(required.map((key) => [key, { type: 'string' }]));
  return { name, description: `The ${name} tool.`, parameters: { type: 'object', properties, required } };
}

function parsed({ name, args }) {
  return { name, args: JSON.parse(args) };
}

/** The reply as the journal would give it back. */
function replyEntry({ text, reasoning, calls, signed }, model: string): Entry {
  const answered = calls.map(({ name, args }, index) => ({
    id: `call0000${index}`,
    name,
    args,
    status: index === 0 ? 'done' : 'errored',
    result: { text: `Result number ${index}.`, summary: '' },
  }));
  const reply = { kind: 'reply', id: 'r1', model, text, reasoning, reasoningOpen: false, calls: answered, signed };
  return JSON.parse(JSON.stringify(reply));
}

function messagesOf(history: Entry[], { model }: Peer): Message[] {
  return buildMessages({ history, trim: { outputs: 0, args: 0, signed: 0 } }, model.name);
}
