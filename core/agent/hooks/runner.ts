// Runs the hooks of one event as commands: with consent, in the mode's sandbox, and watched for Undo.

import { KeyedQueue } from '../../base/async';
import { describeError } from '../../base/errors';
import { newId } from '../../base/ids';
import { clip, firstFew, withoutHalfPair } from '../../base/text';
import { journalFile } from '../../journal/places';
import { namesOf } from '../../session/changes';
import { confine } from '../../workspace/sandbox/confinement';
import { maskerFor } from '../../workspace/secrets/masking';
import { sandboxWanted } from '../policy';
import { type CommandWatch, note, type Scope, tellOnce } from '../turn';
import { Consent, type Hook, type HookEvent, readHooks } from './config';
import { type HookAnswer, runHook } from './run';

const MAX_SAID = 10_000;
const SHOWN = 600;
const NAMED = 60;
const MODES = { ask: 'default', edits: 'acceptEdits', auto: 'acceptEdits', all: 'bypassPermissions' };

export interface Occasion {
  event: HookEvent;
  /** What a matcher is tried on. Without any, every hook of the event runs. */
  names?: string[];
  input: object;
  callId?: string;
  signal: AbortSignal;
}

export class HookRunner {
  private readonly consent: Consent;
  /** Subagents work side by side, but what a hook changes can be told only if it runs alone. */
  private readonly queue = new KeyedQueue();

  constructor(
    private readonly scope: Scope,
    private readonly watcher: CommandWatch,
  ) {
    this.consent = new Consent(scope.host);
  }

  run(files: { root: string; file: string; isOwn: boolean }[], occasion: Occasion): Promise<HookAnswer[]> {
    return this.queue.run('hooks', async () => {
      const { event, names, signal } = occasion;
      const read = await Promise.all(files.map(({ root, file }) => readHooks(root, file)));
      for (const problem of read.flatMap(({ problems }) => problems)) tellOnce(this.scope, problem);
      const hooksOf = (own: boolean): Hook[] =>
        read.flatMap(({ hooks }, at) => (files[at]?.isOwn === own ? hooks : []));
      const ofFolder = hooksOf(false);
      const isAllowed = ofFolder.length > 0 && (await this.consent.covers(ofFolder, signal));
      const due = [...hooksOf(true), ...(isAllowed ? ofFolder : [])].filter(
        (hook) => hook.event === event && (!names || names.some((name) => hook.matcher.test(name))),
      );
      const answers: HookAnswer[] = [];
      for (const hook of new Map(due.map((each) => [`${each.root} ${each.command}`, each])).values())
        answers.push(await this.runOne(hook, occasion));
      return answers;
    });
  }

  private async runOne(hook: Hook, { event, input, callId = newId(), signal }: Occasion): Promise<HookAnswer> {
    const { host, store } = this.scope;
    const settings = await host.settings();
    // In Auto the model writes code unasked, and a hook such as `npm test` would run it.
    const wanted = sandboxWanted(settings);
    const sandboxing = wanted && !(await host.sandbox.problem(host.roots)) ? wanted : undefined;
    const common = {
      session_id: store.session.id,
      transcript_path: journalFile(host, store.session.id),
      cwd: hook.root,
      permission_mode: settings.readOnly ? 'plan' : MODES[settings.approve],
      hook_event_name: event,
    };
    async function run(uncovered: string[]): Promise<HookAnswer> {
      const around = { machine: host, hosts: host.hosts, hasJobs: () => host.background.running().length > 0 };
      const confinement =
        sandboxing && (await confine(host, host.sandbox, { ...settings, sandboxing, uncovered }, signal));
      return runHook(
        hook,
        { ...common, ...input },
        confinement && (await host.sandbox.wrap(confinement, hook.root, around)),
        signal,
      );
    }
    const withoutUndo = async (why: string): Promise<void> =>
      tellOnce(this.scope, `What hooks change cannot be undone: ${why}.`);
    const before = store.session.changes.length;
    const answer = await this.watcher
      .during({ callId, signal, sandboxed: sandboxing !== undefined, withoutUndo }, run)
      .catch((error: unknown): HookAnswer => (signal.aborted ? {} : { failure: describeError(error) }));
    return this.told(hook, answer, firstFew(namesOf(store.session.changes.slice(before))).join(', '));
  }

  /** Tells the user what the hook did, if anything. */
  private told({ event, command }: Hook, answer: HookAnswer, changed: string): HookAnswer {
    const safe = (text: string | undefined): string | undefined =>
      text ? clip(maskerFor(this.scope.host.sandbox.secrets).mask(text), MAX_SAID) : undefined;
    const [block, halt, forModel, forUser, failure] = [
      answer.block,
      answer.halt,
      answer.forModel,
      answer.forUser,
      answer.failure,
    ].map(safe);
    const deeds = [
      failure && `failed: ${failure}`,
      halt ? `ended the turn: ${halt}` : block && `objected: ${block}`,
      changed && `changed ${changed}.`,
      forModel && 'told the model something.',
      forUser && `says: ${forUser}`,
    ].flatMap((deed) => (deed ? clip(deed, SHOWN) : []));
    const tone = failure || block || halt ? 'warning' : 'info';
    const name = command.length > NAMED ? `${withoutHalfPair(command.slice(0, NAMED))}…` : command;
    if (deeds.length > 0) note(this.scope, { tone, forUser: `The ${event} hook “${name}” ${deeds.join('\nIt ')}` });
    const news = [forModel, changed && `A hook has changed ${changed}.`].filter(Boolean).join('\n');
    return { permission: answer.permission, block, halt, forModel: news };
  }
}
