// What a run asks of the agent: the prompt, and then a choice for each draft that is left.

import type { TurnOutcome } from '../../agent/turn';
import type { Settings } from '../../protocol/settings';
import { findSlashCommand, type SlashCommand } from '../../protocol/slashCommands';
import type { Draft } from '../../salvage/types';
import type { Conversation } from '../../service/conversation';
import { notice } from '../../service/events';
import { promptFiles } from '../../service/prompts';
import { resumeBlock } from '../../session/selectors';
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
    ? await sendPrompt(conversation, options.prompt, options.settings, output)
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

/** `settings` is the object that the host answers with, so a change to it holds for the rest of the run. */
async function sendPrompt(
  conversation: Conversation,
  text: string,
  settings: Settings,
  output: Output,
): Promise<TurnOutcome | undefined> {
  const slash = findSlashCommand(text);
  if (!slash) return conversation.handle({ type: 'send', text });
  const { name, rest } = slash;
  if (name === '/compact' && !rest) return conversation.handle({ type: 'compact' });
  if (name === '/plan' && rest) settings.readOnly = 'plan';
  // A prompt file may have the name of a built-in command.
  if ((await promptFiles(conversation.host)).has(name.slice(1))) return conversation.handle({ type: 'send', text });
  if (name === '/compact') return conversation.handle({ type: 'compact', focus: rest });
  if (name === '/plan' && rest) return conversation.handle({ type: 'send', text: rest });
  const isNew = conversation.store.session.history.length === 0;
  if (name === '/new' && rest && isNew) return sendPrompt(conversation, rest, settings, output);
  notice('error', whyNotHere(slash)).forEach(output);
  return 'failed';
}

function whyNotHere({ name, rest }: SlashCommand): string {
  if (name === '/new' && rest) return '/new starts a session, so it cannot go with --last or --session.';
  const when = name === '/new' || name === '/plan' ? ' when no text follows it' : '';
  return `${name} works only in the editor${when}. See holdfast --help for the options here.`;
}

/** A session that ended on a cut with no draft goes on under `--on-cutoff continue`. */
async function takeUpOffer(conversation: Conversation, { onCutOff }: RunOptions): Promise<TurnOutcome | undefined> {
  const { history, drafts } = conversation.store.session;
  const last = history.at(-1);
  if (drafts.length > 0 || last?.kind !== 'note' || !last.offer) return undefined;
  if (onCutOff === 'continue') return conversation.handle({ type: 'goOn', noteId: last.id });
  return last.forModel ? 'cut' : undefined;
}
