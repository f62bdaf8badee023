// The resume suite: the first part of a file is played to the agent, and the model is asked for the rest.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Model, ModelRequest } from '../../../core/models/types';
import type { Reply } from '../../../core/session/types';
import type { Options } from '../options';
import { inScratchFolder, type Subject, type Suite, work } from '../suite';
import { type Cut, cutsOf } from './cuts';
import { judge } from './judge';
import { describeTrial, report, type Trial } from './report';

const PLAYED = '(This reply was played by the evaluation.)';

export function resumeSuite({ set, only, prefill = false }: Options): Suite {
  const cuts = cutsOf(set).filter(({ path }) => path.includes(only));
  if (cuts.length === 0) throw new Error(`No file of the set "${set}" has "${only}" in its name.`);
  return (subject) =>
    inScratchFolder(async (folder) => {
      const trials: Trial[] = [];
      for (const cut of cuts) {
        const trial = await tryCut(subject, folder, cut, prefill);
        subject.log(describeTrial(trial), trial);
        trials.push(trial);
      }
      return report(trials, await tokensToRewrite(subject, trials));
    });
}

async function tryCut(subject: Subject, folder: string, cut: Cut, onlyPrefill: boolean): Promise<Trial> {
  const real = await subject.connect();
  if (onlyPrefill && !real.takesPrefill) throw new Error('Holdfast sends no prefill to this provider.');
  const written = () => existsSync(join(folder, 'workspace', cut.path));
  // The turn is ended as soon as the file is there.
  const isForModel = ({ prefill }: ModelRequest) => !written() && (prefill !== undefined || !onlyPrefill);
  const { session, workspace, warnings } = await work(subject, seeded(real, cut, isForModel), folder, cut);

  const replies = session.history
    .filter((entry): entry is Reply => entry.kind === 'reply' && entry.text !== PLAYED)
    .slice(1);
  const failure = replies.find(({ ending }) => ending.kind === 'failed')?.ending;
  if (failure) throw new Error(failure.message);
  const file = written() ? readFileSync(join(workspace, cut.path), 'utf8') : undefined;
  const draftKept = session.drafts.some(({ text }) => text.startsWith(cut.draft));
  return { cut, file, warnings, replies, ...(await judge(cut, file, draftKept)) };
}

/** Plays the cut write, and then hands over to the real model. */
function seeded(real: Model, { path, draft }: Cut, isForModel: (request: ModelRequest) => boolean): Model {
  let isFirst = true;
  const stream: Model['stream'] = async (request, emit, signal) => {
    if (isFirst) {
      isFirst = false;
      const args = JSON.stringify({ path, content: draft }).slice(0, -'"}'.length);
      emit({ type: 'call', index: 0, name: 'write_file', args });
      return { ending: { kind: 'outOfRoom', cause: 'output' } };
    }
    if (isForModel(request)) return real.stream(request, emit, signal);
    emit({ type: 'text', text: PLAYED });
    return { ending: { kind: 'normal' } };
  };
  return { ...real, stream };
}

/** What the cleanly joined files would cost to write again, at the rate that the server counts for their originals. */
async function tokensToRewrite(subject: Subject, trials: Trial[]): Promise<number | undefined> {
  const joined = trials.filter(({ outcome }) => outcome === 'joined');
  if (joined.length === 0) return 0;
  const model = await subject.connect();
  const count = async (text: string): Promise<number> => {
    const request = { system: '', messages: [{ role: 'user', text: `.${text}` }], tools: [], maxOutputTokens: 16 };
    const { usage } = await model.stream(request, () => {}, subject.signal);
    return usage?.input ?? Number.NaN;
  };
  const overhead = await count('');
  const rates = new Map<string, number>();
  let total = 0;
  for (const { cut, file } of joined) {
    if (!rates.has(cut.path)) rates.set(cut.path, ((await count(cut.original)) - overhead) / cut.original.length);
    total += rates.get(cut.path) * file.length;
  }
  return Number.isNaN(total) ? undefined : Math.round(total);
}
