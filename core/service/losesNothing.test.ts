// Random writes, commands, user edits, undos, redos and rewinds, on real files and with real snapshots.
import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, DONE } from '../../test/support/replies';
import { Sandbox } from '../../test/support/sandbox';
import { treeOf } from '../../test/support/tree';

const NAMES = ['a.txt', 'b.txt', 'deep/c.txt', 'deep/er/d.txt'];
const [SEED, RUNS] = [Number(process.env.SEED ?? 14), Number(process.env.RUNS ?? 12)];

const KINDS = ['write', 'edit', 'command', 'command', 'user', 'user', 'undoTurn', 'undoFile', 'redo', 'rewind'];
const steps = fc.array(fc.record({ kind: fc.constantFrom(...KINDS), pick: fc.nat(999) }), {
  minLength: 12,
  maxLength: 18,
});

const among = (items, pick) => items[pick % items.length];
const usersLines = (tree) =>
  Object.values(tree)
    .join('\n')
    .match(/user \d+/g) ?? [];

function replyFor({ kind, pick }, count) {
  const [path, other] = [among(NAMES, pick), among(NAMES, pick >> 2)];
  if (kind === 'write') return call('write_file', { path: `new/${count}.txt`, content: `model ${count}\n` });
  if (kind === 'edit')
    return call('edit_file', { path, edits: [{ old_text: 'middle', new_text: `model ${count}\nmiddle` }] });
  const commands = [
    `rm -f ${path}`,
    `mkdir -p deep/er; mv ${path} ${other}`,
    `sed -i '1i command ${count}' ${path} ${other}`,
    `chmod +x ${path}`,
    'rm -rf deep new',
  ];
  return call('run_command', { command: among(commands, pick >> 4) });
}

function takingBack({ changes, history }, { kind, pick }) {
  const standing = changes.filter(({ undone }) => !undone);
  const like = (field) =>
    standing.filter((change) => change[field] === among(standing, pick)[field]).map(({ id }) => id);
  if (kind === 'undoTurn' || kind === 'undoFile')
    return { type: 'undo', changeIds: like(kind === 'undoTurn' ? 'turn' : 'file') };
  if (kind === 'redo')
    return {
      type: 'redo',
      noteId: among(
        history.filter(({ redo }) => redo),
        pick,
      )?.id,
    };
  return {
    type: 'rewind',
    messageId: among(
      history.filter((entry) => entry.kind === 'user'),
      pick,
    )?.id,
    files: pick % 5 > 0,
  };
}

async function play(box, sequence, seen) {
  for (const name of NAMES.slice(0, 3)) box.write(name, `top of ${name}\nmiddle\nbottom\n`);
  let next = DONE;
  await box.serve(() => {
    const reply = next;
    next = DONE;
    return reply;
  });
  const agent = startAgent(box);
  const talk = () => agent.session().history.filter(({ kind }) => kind !== 'note');
  /** The user's lines that a command has destroyed. Redoing that command may destroy them again. */
  const destroyed = new Set();

  for (const [count, step] of sequence.entries()) {
    const [before, said, { changes, drafts }] = [treeOf(box.workspace), talk(), agent.session()];
    const lost = () => usersLines(before).filter((line) => !usersLines(treeOf(box.workspace)).includes(line));
    if (step.kind === 'user') {
      const name = among([...Object.keys(before), 'mine.txt'], step.pick);
      box.write(name, `${existsSync(box.path(name)) ? box.read(name) : ''}user ${count}\n`);
    } else if (['write', 'edit', 'command'].includes(step.kind)) {
      next = replyFor(step, count);
      await agent.send(`Step ${count}`);
      for (const line of lost()) destroyed.add(line);
      const changeIds = agent
        .session()
        .changes.slice(changes.length)
        .map(({ id }) => id);
      const after = treeOf(box.workspace);
      const undone = await agent.conversation.handle({ type: 'undo', changeIds });
      expect(treeOf(box.workspace), 'undoing a turn at once gives the files back').toEqual(before);
      if (undone) await agent.redo();
      expect(treeOf(box.workspace)).toEqual(after);
    } else {
      const intent = takingBack(agent.session(), step);
      const outcome = await agent.conversation.handle(intent);
      seen.add(`${intent.type} ${outcome}`);
      if (outcome !== 'finished')
        expect([treeOf(box.workspace), talk()], 'a refusal changes nothing').toEqual([before, said]);
      // Undoing one file of a move removes the copy and leaves the original deleted, as the user asked.
      if (step.kind === 'undoFile') for (const line of lost()) destroyed.add(line);
      expect(
        lost().filter((line) => !destroyed.has(line)),
        "the user's lines stay",
      ).toEqual([]);
      if (outcome === 'finished' && intent.type !== 'redo' && step.pick % 2 === 0) {
        await agent.redo();
        expect([treeOf(box.workspace), talk(), agent.session().drafts], 'it can be taken back').toEqual([
          before,
          said,
          drafts,
        ]);
      }
    }
  }
  expect([box.model.faults, agent.session().warning]).toEqual([[], undefined]);
  await agent.conversation.close();
  expect(startAgent(box, { sessionId: agent.session().id }).stored()).toEqual(agent.stored());
}

test('no sequence loses anything', { timeout: RUNS * 20_000 }, async () => {
  const seen = new Set();
  const property = fc.asyncProperty(steps, async (sequence) => {
    const box = new Sandbox();
    await play(box, sequence, seen).finally(() => box.dispose());
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
  expect([...seen]).toEqual(
    expect.arrayContaining(['undo finished', 'undo failed', 'redo finished', 'rewind finished']),
  );
});
