// Noticing a model that gets nowhere: it goes round in circles, says nothing, or only says what it will do.
import type { Reply } from '../session/types';
import { refusalOf } from './policy';
import { note, type Turn } from './turn';

const REMARK_AT = 3;
export const MAX_REPEATS = 5;

const ANNOUNCES =
  /^(?:(?:ok(?:ay)?|now|next|first|then|so),? )*(?:i will|i['’]ll|i am going to|i['’]m going to|let me|let['’]s) /i;
const LEAVES_IT_TO_THE_USER = /\b(?:you|your|know|wait|stop|leave|not|never)\b|\?/i;

/** Counts, within one turn, how often a step has come again since anything new happened. */
export class Repeats {
  private readonly seen = new Set<string>();
  private readonly sinceNews = new Map<string, number>();
  /** A number stands for each text, so that a step is known again without a copy of the file that it wrote. */
  private readonly numbers = new Map<string | undefined, number>();

  /** Remarks on the third time. True once the turn should end. */
  goesRound(turn: Turn, { calls }: Reply): boolean {
    if (calls.every(({ name }) => turn.prompt.tools.find((tool) => tool.name === name)?.traits.waits)) return false;
    const texts = calls.flatMap(({ name, args, result }) => [name, args, result?.text]);
    for (const text of texts) if (!this.numbers.has(text)) this.numbers.set(text, this.numbers.size);
    const step = texts.map((text) => this.numbers.get(text)).join();
    if (!this.seen.has(step)) {
      this.seen.add(step);
      this.sinceNews.clear();
      return false;
    }
    const times = (this.sinceNews.get(step) ?? 1) + 1;
    this.sinceNews.set(step, times);
    if (times === REMARK_AT) {
      note(turn, {
        tone: 'warning',
        forUser: 'The model is repeating itself.',
        forModel:
          'You have now made the same calls three times, with the same results. Do something else, or say what is in the way.',
      });
    }
    return times >= MAX_REPEATS;
  }
}

/** Asks the model on after a reply that is empty, or that ends by announcing a step. False if it is neither. */
export async function askOn(turn: Turn, { text }: Reply): Promise<boolean> {
  if (text.trim() === '') {
    const forModel = 'Your reply was empty. Go on with the task, or give your answer if it is done.';
    note(turn, { tone: 'info', forUser: 'The model sent an empty reply. Asking it once more.', forModel });
    return true;
  }
  // A plan is meant to say what will be done.
  if (!announcesStep(text) || refusalOf('write', await turn.host.settings())) return false;
  note(turn, {
    tone: 'info',
    forModel: 'You announced a step but made no call. Make it now, or say that you are done.',
  });
  return true;
}

export function announcesStep(text: string): boolean {
  const lastLine = text.trimEnd().split('\n').at(-1) ?? '';
  const sentence = lastLine.split(/(?<=[.!?])\s+/).at(-1) ?? '';
  return (sentence.endsWith(':') || ANNOUNCES.test(sentence)) && !LEAVES_IT_TO_THE_USER.test(sentence);
}
