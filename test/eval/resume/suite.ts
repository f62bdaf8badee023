// The resume suite: the first part of a file is played to the agent, and the model is asked for the rest.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Model } from '../../../core/models/types';
import type { Reply } from '../../../core/session/types';
import { inScratchFolder, type Subject, type Suite, work } from '../suite';
import { type Cut, cutsOf } from './cuts';
import { judge } from './judge';
import { describeTrial, report, type Trial } from './report';

export function resumeSuite({ set, only }: { set: string; only: string }): Suite {
  const cuts = cutsOf(set).filter(({ path }) => path.includes(only));
  if (cuts.length === 0) throw new Error(`No file of the set "${set}" has "${only}" in its name.`);
  return (subject) =>
    inScratchFolder(async (folder) => {
      const trials: Trial[] = [];
      for (const cut of cuts) {
        const trial = await tryCut(subject, folder, cut);
        subject.log(describeTrial(trial), trial);
        trials.push(trial);
      }
      return report(trials, await tokensToRewrite(subject, trials));
    });
}

async function tryCut(subject: Subject, folder: string, cut: Cut): Promise<Trial> {
  const written = () => existsSync(join(folder, 'workspace', cut.path));
  const { model, replies } = seeded(await subject.connect(), cut, written);
  const { session, workspace, warnings } = await work(subject, model, folder, cut);
  const answers = session.history.filter((entry): entry is Reply => entry.kind === 'reply').slice(1, replies() + 1);
  const failure = answers.find(({ ending }) => ending.kind === 'failed')?.ending;
  if (failure) throw new Error(failure.message);
  const file = written() ? readFileSync(join(workspace, cut.path), 'utf8') : undefined;
  const draftKept = session.drafts.some(({ text }) => text.startsWith(cut.draft));
  return { cut, file, warnings, replies: answers, ...(await judge(cut, file, draftKept)) };
}

/** Plays the cut write, hands over to the model, and ends the turn as soon as the file is there. */
function seeded(real: Model, { path, draft }: Cut, written: () => boolean) {
  let played = false;
  let replies = 0;
  const stream: Model['stream'] = async (request, emit, signal) => {
    if (!played) {
      played = true;
      const args = JSON.stringify({ path, content: draft }).slice(0, -'"}'.length);
      emit({ type: 'call', index: 0, name: 'write_file', args });
      return { ending: { kind: 'outOfRoom', cause: 'output' } };
    }
    if (written()) {
      emit({ type: 'text', text: 'Done.' });
      return { ending: { kind: 'normal' } };
    }
    replies++;
    return real.stream(request, emit, signal);
  };
  return { model: { ...real, stream }, replies: () => replies };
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
