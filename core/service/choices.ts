// A conversation's model and mode: what was picked, and what that comes to with the user's settings.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeError } from '../base/errors';
import { maskTokens } from '../base/keyShapes';
import { isSameJson } from '../base/values';
import { modelMemory } from '../journal/modelMemory';
import { journalFile } from '../journal/places';
import type { SessionStore } from '../journal/sessionStore';
import { keepingItsTime } from '../journal/sessions';
import { checkConfig, checkServer } from '../models/config';
import { connect, DEFAULT_TIMEOUTS, keyFromEnvironment } from '../models/connect';
import type { Emit, Model, ModelAccess, ModelConfig } from '../models/types';
import { rememberKey } from '../models/usedKeys';
import type { Picked } from '../protocol/intents';
import type { Settings } from '../protocol/settings';
import { labelOf, placeOf } from '../protocol/setUp';
import type { InForce } from '../session/choices';
import { yesOrNo } from '../session/requests';
import { actions } from '../session/slice';
import type { Choices, ModelRef } from '../session/types';
import { shortHash } from '../workspace/files/contents';
import { storeWhole } from '../workspace/files/storeWhole';
import type { ConversationHost } from '../workspace/host';
import type { Shared } from './shared';

export class ConversationChoices {
  /** Where the host overrules what is stored, a change of mode lasts only for this run. */
  private forThisRun: Choices = {};
  /** Aborts at the next pick. */
  private nextPick = new AbortController();

  constructor(
    private readonly shared: Shared,
    private readonly store: SessionStore,
  ) {}

  private get picked(): Choices {
    return this.shared.host.overrulesChoices ? this.forThisRun : (this.store.session.choices ?? {});
  }

  /** Call once, when the conversation is opened. */
  async load(): Promise<void> {
    const { id, choices } = this.store.session;
    // The command stores a model and no mode, and may have been the first to open the conversation.
    const hasMode = choices?.planning !== undefined;
    const earlier = hasMode ? undefined : await this.shared.host.earlierChoices?.(id);
    if (earlier) {
      const model = earlier.model && refTo(earlier.model);
      const migrated = { ...earlier, model, planning: earlier.planning ?? false, ...choices };
      keepingItsTime(journalFile(this.shared, id), () => this.store.dispatch(actions.chosen(migrated)));
    }
    await this.show();
  }

  /** It holds from this moment on. The promise is for showing it. */
  pick({ model, mode, effort }: Picked): Promise<void> {
    const choices: Choices = {
      ...this.picked,
      ...(model && { model: refTo(model) }),
      ...(mode && modeChoices(mode, this.picked)),
      ...(effort && { effort: effort === 'default' ? undefined : effort }),
    };
    if (this.shared.host.overrulesChoices) this.forThisRun = choices;
    else if (!this.store.session.readOnly) this.store.dispatch(actions.chosen(choices));
    const { nextPick } = this;
    this.nextPick = new AbortController();
    nextPick.abort();
    return this.show();
  }

  async settings(): Promise<Settings> {
    const settings = await this.shared.settings();
    const { approve = settings.approve, planning } = this.picked;
    return planning && !settings.readOnly ? { ...settings, readOnly: 'plan' } : { ...settings, approve };
  }

  /** Puts what is in force into the session. */
  async show(): Promise<void> {
    const [settings, list] = await Promise.all([this.shared.settings(), this.shared.host.models()]);
    const { approve = settings.approve, planning } = this.picked;
    const mode = planning || settings.readOnly === 'plan' ? 'plan' : approve;
    const inForce: InForce = { mode, model: this.describe(list), maxResumes: settings.maxResumes };
    if (!isSameJson(inForce, this.store.session.inForce)) this.store.dispatch(actions.cameIntoForce(inForce));
  }

  async placeInList(): Promise<number | 'tour'> {
    const list = await this.shared.host.models();
    const entry = this.entryIn(list);
    if (this.picked.model === 'tour') return 'tour';
    return entry ? list.indexOf(entry) : -1;
  }

  /** The user's entry that the conversation has. Never another in its place, which would get the whole history. */
  private entryIn(list: ModelConfig[]): ModelConfig | undefined {
    const { model } = this.picked;
    if (model === undefined) return list[0];
    return model === 'tour' ? undefined : findEntry(list, model, this.shared.home);
  }

  /** Changes whenever the next request is to go elsewhere, or to be made differently. */
  private get version(): string {
    const { model, planning, effort } = this.picked;
    return JSON.stringify([model, planning, effort]);
  }

  /** Throws if no model is set up, or its configuration is wrong. `isCurrent` is false once another is picked. */
  async connect(ask: ConversationHost['ask'], signal: AbortSignal): Promise<{ model: Model; isCurrent(): boolean }> {
    const { host, home, roots } = this.shared;
    if (this.picked.model === 'tour') {
      const model = (await import('./tour/tourModel')).tourModel(roots);
      return { model, isCurrent: () => this.picked.model === 'tour' };
    }
    const list = await host.models();
    const picked = this.nextPick.signal;
    const entry = this.entryIn(list) ?? (await this.offerAnother(list, ask));
    if (picked.aborted || !entry) return this.connect(ask, signal);
    this.remember(entry);
    const [config, version] = [this.configFor(entry, list), this.version];
    const isCurrent = (): boolean => version === this.version;
    await this.show();
    const model = await (host.connect?.(config, signal) ??
      connect(await this.accessTo(config), signal, modelMemory(home)));
    return { model: { ...model, stream: this.untilSwitched(model, isCurrent) }, isCurrent };
  }

  /** Undefined if the user picks for themselves meanwhile. */
  private async offerAnother(list: ModelConfig[], ask: ConversationHost['ask']): Promise<ModelConfig | undefined> {
    const [[first], gone, picked] = [list, this.picked.model, this.nextPick.signal];
    if (gone === 'tour') return undefined;
    if (!first || !gone) throw new Error(this.shared.host.noModel ?? 'No model is set up yet.');
    const name = labelOf(first, list);
    const title = `This conversation's model, ${gone.name}, is not in your list of models.`;
    const detail = `Going on with ${name} sends the whole conversation to ${placeOf(first)}.`;
    const { choice } = await ask(
      { kind: 'model', title, detail, choices: yesOrNo(`Go on with ${name}`, 'Not now') },
      picked,
    );
    if (choice !== 'accept' && !picked.aborted) throw new Error(`${title} Pick one to go on.`);
    return picked.aborted ? undefined : first;
  }

  /** Finds out the model's key before any request is sent, so that it can be hidden in a message. Never rejects. */
  async learnKey(): Promise<void> {
    try {
      const entry = this.entryIn(await this.shared.host.models());
      if (entry) rememberKey((await this.accessTo(entry)).apiKey);
    } catch (error) {
      // The turn asks for the same thing, and reports a failure where the user can act on it.
      console.error(`Could not read the model's key: ${describeError(error)}`);
    }
  }

  /** A conversation stays with the model that first answered in it, whichever comes first in the list later. */
  private remember(entry: ModelConfig): void {
    const { choices } = this.store.session;
    const model = refTo(entry);
    if (isSameJson(choices?.model, model) || this.store.session.readOnly) return;
    this.store.dispatch(actions.chosen({ ...choices, model }));
  }

  private async accessTo(config: ModelConfig): Promise<ModelAccess> {
    const given = await this.shared.host.access?.(config);
    const apiKey = given && 'apiKey' in given ? given.apiKey : keyFromEnvironment(checkConfig(config), process.env);
    return {
      timeouts: DEFAULT_TIMEOUTS,
      ...given,
      config,
      apiKey,
      editorModels: this.shared.host.editorModels,
      network: await this.shared.network(),
    };
  }

  /** In plan mode it is the entry's `planModel`, which takes over only the server: the limits are another model's. */
  private configFor(entry: ModelConfig, list: ModelConfig[]): ModelConfig {
    const { planning, effort } = this.picked;
    const { planModel: model, provider, baseUrl, headers } = entry;
    const forPlans = model && (list.find((other) => other.model === model) ?? { provider, baseUrl, headers, model });
    return { ...((planning && forPlans) || entry), ...(effort && { effort }) };
  }

  private describe(list: ModelConfig[]): InForce['model'] {
    const { model } = this.picked;
    if (model === 'tour') return { label: 'Scripted tour', state: 'scripted' };
    const entry = this.entryIn(list);
    if (!entry) return model && list.length > 0 ? { label: `${model.name} (removed)`, state: 'missing' } : undefined;
    const config = this.configFor(entry, list);
    const label = labelOf(config.model === entry.model ? entry : config, list);
    return { label, variant: variantOf({ ...config, effort: undefined }), effort: config.effort, state: 'listed' };
  }

  /** After a switch nothing more goes to the old model, not even a retry. The request then ends as stopped. */
  private untilSwitched(model: Model, isCurrent: () => boolean): Model['stream'] {
    return async (request, emit, signal) => {
      if (!isCurrent()) return { ending: { kind: 'stopped' } };
      const [switched, ended] = [new AbortController(), new AbortController()];
      let waitsToRetry = false;
      const check = (): void => {
        if (waitsToRetry && !isCurrent()) switched.abort();
        else if (waitsToRetry) this.nextPick.signal.addEventListener('abort', check, { signal: ended.signal });
      };
      const watch: Emit = (event) => {
        waitsToRetry = event.type === 'wait' && event.wait?.kind === 'retry';
        emit(event);
        check();
      };
      return model.stream(request, watch, AbortSignal.any([signal, switched.signal])).finally(() => ended.abort());
    };
  }
}

function modeChoices(mode: NonNullable<Picked['mode']>, { planning }: Choices): Choices {
  if (mode === 'togglePlan') return { planning: !planning };
  return mode === 'plan' ? { planning: true } : { planning: false, approve: mode };
}

// How a conversation knows its model again among the user's entries.

function refTo(config: ModelConfig): ModelRef;
function refTo(config: ModelConfig | 'tour'): ModelRef | 'tour';
function refTo(config: ModelConfig | 'tour'): ModelRef | 'tour' {
  if (config === 'tour') return config;
  let server = config;
  try {
    server = checkServer(config);
  } catch {
    // An entry with a mistake is known as it was typed. The mistake is named when it is used.
  }
  return { name: maskTokens(String(config.model)), server: placeOf(server), variant: variantOf(config) };
}

function variantOf(config: ModelConfig): string {
  return shortHash(JSON.stringify(config));
}

/** The entry itself, else what the user edited it into, else one for the same model on the same server. */
function findEntry(list: ModelConfig[], ref: ModelRef, home: string, seen: string[] = []): ModelConfig | undefined {
  const namesakes = list.filter((entry) => refTo(entry).name === ref.name && refTo(entry).server === ref.server);
  const same = namesakes.find((entry) => refTo(entry).variant === ref.variant);
  const file = editFile(home, ref);
  if (same || seen.includes(file) || !existsSync(file)) return same ?? namesakes[0];
  return findEntry(list, JSON.parse(readFileSync(file, 'utf8')), home, [...seen, file]) ?? namesakes[0];
}

export function recordEdit(home: string, from: ModelConfig, to: ModelConfig): void {
  storeWhole(editFile(home, refTo(from)), [JSON.stringify(refTo(to))]);
}

function editFile(home: string, { name, server, variant }: ModelRef): string {
  return join(home, 'edited-models', `${shortHash(`${server} ${name} ${variant}`)}.json`);
}
