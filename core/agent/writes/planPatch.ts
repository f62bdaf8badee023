// The plan of a patch that touches several files, or removes one: one approval, and then all of it or none.

import { stat } from 'node:fs/promises';
import { attempting } from '../../base/errors';
import { countLines, firstFew } from '../../base/text';
import { newSyntaxFault } from '../../salvage/newFault';
import type { DiffLine, DiffSummary } from '../../session/types';
import type { Outcome, Plan } from '../../tools/tool';
import { decode, encodingOf } from '../../workspace/files/encoding';
import type { Target } from '../../workspace/files/locate';
import { propose } from '../../workspace/files/proposal';
import { look, versionAt } from '../../workspace/files/versions';
import { checkWritable } from '../../workspace/files/writer';
import type { CallScope } from '../turn';
import { clearKeptMark, commitTogether, type Removal } from './commit';
import { type CheckedWrite, checkWrite, describeFault, type Write } from './planWrite';

export interface Move {
  /** What becomes of the file's text on the way. */
  write: Write;
  to: Target;
}

interface Patch {
  writes: Write[];
  removals: Target[];
  moves: Move[];
}

export async function planPatch({ writes, removals, moves }: Patch, scope: CallScope): Promise<Plan> {
  const targets = [
    ...writes.map(({ target }) => target),
    ...removals,
    ...moves.flatMap(({ write, to }) => [write.target, to]),
  ];
  const twice = targets.find(({ file }, index) => targets.findIndex((other) => other.file === file) < index);
  if (twice) throw new Error(`The patch names ${twice.path} twice. Put all of its hunks in one section.`);

  const written: CheckedWrite[] = [];
  for (const write of writes) written.push(await checkWrite(write, scope));
  for (const move of moves) written.push(await checkMove(move, scope));
  const removed = await Promise.all(
    [...removals, ...moves.map(({ write }) => write.target)].map((gone) => removal(gone, scope)),
  );

  const files = [
    ...written.map(({ proposal: { target, shown, diff }, cautions }) => ({ target, ...shown, diff, cautions })),
    ...removed.map(({ target, text, diff }) => ({
      target,
      before: text,
      after: '',
      diff,
      cautions: [target.caution ?? []].flat(),
    })),
  ];
  const diff = combined(files);
  return {
    effects: files.map(({ target, cautions }) => ({ kind: 'write', path: target.path, cautions })),
    overview: { diff, files: files.map(({ target, before, after }) => ({ file: target.file, before, after })) },
    run: () => attempting('apply the patch', () => perform(written, removed, diff, scope)),
  };
}

/** The file that is moved passes the guards of an edit, and keeps its encoding and its mode. */
async function checkMove({ write, to }: Move, scope: CallScope): Promise<CheckedWrite> {
  const from = write.target;
  const edited = await checkWrite(write, scope);
  return attempting(`move ${from.path} to ${to.path}`, async () => {
    if (await look(to.file)) throw new Error('something has that name already');
    const { content, bytes, hash } = edited.proposal;
    const proposal = { ...(await propose(scope.host, to, undefined, content.text)), content, bytes, hash };
    // Under another name, a secret would be read unasked.
    const cautions = [edited.cautions, to.caution ?? [], from.secret ? `${from.path} may hold secrets.` : []].flat();
    return { ...edited, proposal: { ...proposal, mode: (await stat(from.file)).mode }, cautions };
  });
}

function removal(target: Target, { host }: CallScope): Promise<Removal & { text: string }> {
  return attempting(`delete ${target.path}`, async () => {
    const before = await versionAt(target.file);
    if (!before) throw new Error('there is no such file');
    if (typeof (await host.unsavedText?.(target.file)) === 'string') throw new Error('it has unsaved changes');
    await checkWritable(target.file);
    const text = (await decode(before.bytes, await encodingOf(host, target.file)))?.text.toWellFormed() ?? '';
    return { target, before, text, diff: { added: 0, removed: countLines(text), lines: [] } };
  });
}

function combined(files: { target: Target; diff: DiffSummary }[]): DiffSummary {
  const total = (count: 'added' | 'removed'): number => files.reduce((sum, { diff }) => sum + diff[count], 0);
  const lines = files.flatMap(({ target, diff }): DiffLine[] => [
    {
      kind: 'gap',
      text: diff.lines.length > 0 ? target.path : `${target.path} ${diff.removed > 0 ? 'is deleted' : 'has no lines'}`,
    },
    ...diff.lines,
  ]);
  return { added: total('added'), removed: total('removed'), lines };
}

async function perform(
  written: CheckedWrite[],
  removed: Removal[],
  diff: DiffSummary,
  scope: CallScope,
): Promise<Outcome> {
  const writes = written.map(({ proposal, write }) => ({ ...proposal, origin: write.draft }));
  await commitTogether(scope, writes, removed);
  const told = removed.map(({ target }) => `Deleted ${target.path}.`);
  for (const { proposal, write } of written) {
    const { target, before, content } = proposal;
    await clearKeptMark(scope, target.file);
    const fault = await newSyntaxFault(target.path, before?.text ?? '', content.text);
    told.push(`${before ? 'Updated' : 'Created'} ${target.path}.`, ...(write.remarks ?? []), describeFault(fault));
  }
  const paths = [...writes, ...removed].map(({ target }) => target.path);
  const summary = `Changed ${firstFew(paths, 5).join(', ')}`;
  return { result: { text: told.filter(Boolean).join('\n'), summary, diff } };
}
