// What a run asks of the agent: the prompt, and then a choice for each draft that is left.

import type { TurnOutcome } from '../../agent/turn';
import type { Conversation } from '../../conversations/conversation';
import { promptFiles } from '../../conversations/prompts';
import { findSlashCommand } from '../../protocol/slashCommands';
import type { Draft } from '../../salvage/types';
import { resumeBlock } from '../../session/selectors';
import { notice } from './events';
import type { RunOptions } from './options';
import type { Output } from './output';
import { askAboutDraft } from './questions';

export async function work(
  conversation: Conversation,
  options: RunOptions,
  output: Output,
  interrupted: AbortSignal,
): Promise<TurnOutcome> {
  const { store } = conversation;
  // With a prompt, the drafts that were already waiting are left alone unless the turn touches them.
  const passedOver = new Set(options.prompt ? store.session.drafts : []);
  let outcome = options.prompt
    ? await sendPrompt(conversation, options.prompt, output)
    : await takeUpOffer(conversation, options);
  let mayContinue = !options.prompt || options.onCutOff === 'ask';

  const nextDraft = (): Draft | undefined => store.session.drafts.findLast((draft) => !passedOver.has(draft));
  for (let draft = nextDraft(); draft && outcome !== 'failed' && !interrupted.aborted; draft = nextDraft()) {
    passedOver.add(draft);
    const block = draft.whole ? undefined : resumeBlock(store.session, options.settings.maxResumes);
    const choice = options.onCutOff === 'ask' ? await askAboutDraft(draft, block) : options.onCutOff;
    if (choice === 'continue') notice('warning', block).forEach(output);
    outcome = 'cut';
    if (!choice || (choice === 'continue' && !mayContinue)) continue;
    outcome = (await conversation.handle({ type: choice, draftId: draft.id, revision: draft.revision })) ?? 'cut';
    // From here the loop resumes by itself; what it leaves waiting needs a person.
    mayContinue = options.onCutOff === 'ask';
  }
  if (!outcome) notice('info', 'Nothing is waiting in this session.').forEach(output);
  return outcome ?? 'finished';
}

async function sendPrompt(conversation: Conversation, text: string, output: Output): Promise<TurnOutcome | undefined> {
  const slash = findSlashCommand(text);
  if (slash && 'intent' in slash) return conversation.handle(slash.intent);
  // Here a prompt file may have the name of a command that only the editor has.
  if (!slash || (await promptFiles(conversation.host)).has(text.slice(1)))
    return conversation.handle({ type: 'send', text });
  notice('error', `${slash.name} works only in the editor. See holdfast --help for the options here.`).forEach(output);
  return 'failed';
}

/** A session that ended on a cut with no draft goes on under `--on-cutoff continue`. */
async function takeUpOffer(conversation: Conversation, { onCutOff }: RunOptions): Promise<TurnOutcome | undefined> {
  const { history, drafts } = conversation.store.session;
  const last = history.at(-1);
  if (drafts.length > 0 || last?.kind !== 'note' || !last.offer) return undefined;
  if (onCutOff === 'continue') return conversation.handle({ type: 'goOn', noteId: last.id });
  return last.forModel ? 'cut' : undefined;
}
