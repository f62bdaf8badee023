// A long task on a small window, with a model that is wordy, is cut off and loses summaries at random.
import { expect } from 'vitest';
import { tasksIn } from '../../core/session/selectors';
import { startAgent } from '../support/inProcess';
import { call, DONE, together } from '../support/replies';
import { test } from '../support/sandbox';
import { Random } from './random';

const WINDOW = 8_192;
const STEPS = 200;
const RULE = 'Tidy the project, and never touch the snapshots.';

test.for(Array.from({ length: Number(process.env.RUNS ?? 1) }, (_, at) => at + 1))(
  '200 steps on 8k keep the first instruction and the task list: seed %i',
  async (seed, { box }) => {
    const random = new Random(seed);
    for (let n = 0; n < 8; n++)
      box.write(`f${n}.js`, `function f${n}() { return 'some code'; }\n`.repeat(30 << (n % 4)));
    let tasks = [];
    const read = (step) => call('read_file', { path: `f${random.below(8)}.js`, limit: 1_000 + step });
    const setTasks = (step) => {
      tasks = Array.from({ length: 8 }, (_, n) => ({
        text: `Task ${n} of step ${step}`,
        status: random.pick(['todo', 'done']),
      }));
      return call('update_tasks', { tasks });
    };
    const script = ({ index: step, rawBody, promptTokens }) => {
      expect(rawBody).toContain(RULE);
      for (const { text } of tasks) expect(rawBody).toContain(text);
      expect(promptTokens).toBeLessThan(WINDOW * 0.9);
      if (step === STEPS) return DONE;
      if (step % 70 === 0) return setTasks(step);
      if (step % 45 === 0) return { ...read(step), finish: 'length' };
      const work = random.pick([
        () => read(step),
        () => together(read(step), read(step + STEPS), read(step + 2 * STEPS)),
        () => call('write_file', { path: `new${step}.txt`, content: `Line of ${step}.\n`.repeat(random.below(300)) }),
      ]);
      return { reasoning: 'Hm. '.repeat(random.below(400)), text: 'A note. '.repeat(random.below(150)), ...work() };
    };
    const summaries = () =>
      random.pick([
        { text: 'Work went on.' },
        { text: 'Long. '.repeat(2_000) },
        { text: '' },
        { text: 'So', end: 'drop' },
      ]);
    const turns = await box.serve(script, { summaries });
    const user = startAgent(box, { config: { contextLength: WINDOW }, settings: { maxSteps: 300 } });

    expect([await user.send(RULE), box.model.faults, turns.length]).toEqual(['finished', [], STEPS + 1]);
    expect(user.notes().filter((text) => text.startsWith('Compacted')).length).toBeGreaterThan(10);
    const { id } = user.session();
    await user.conversation.close();
    expect(tasksIn(startAgent(box, { sessionId: id }).session().history)).toEqual(tasks);
  },
);
