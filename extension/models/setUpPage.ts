// The extension's end of the set-up page. Keys come in from the page, and never go back to it.
import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import { plural } from '../../core/base/text';
import type { ModelConfig } from '../../core/models/types';
import type { AgentApi } from '../../core/protocol/agent';
import type { Remote } from '../../core/protocol/rpc';
import type { FormTask, ModelForm, Outcome, ServerAddress, SetUpNews, SetUpRequest } from '../../core/protocol/setUp';
import { placeOf } from '../../core/protocol/setUp';
import { confirm, plain } from '../messages';
import type { Sidebar } from '../sidebar/sidebar';
import type { Discovery } from './discovery';
import { configOf, extrasOf, formOf, type ModelEntry, refuseMisplacedKey } from './entries';
import type { Models } from './models';

export class SetUpPage {
  /** The task whose outcome the page still waits for. */
  private awaited: FormTask | undefined;

  constructor(
    private readonly models: Models,
    private readonly discovery: Discovery,
    private readonly agent: Remote<AgentApi>,
    private readonly sidebar: Sidebar,
  ) {}

  /** The list, or the form if there is nothing to list. */
  open(): Promise<void> {
    return this.models.configured().length > 0 ? this.showList() : this.addModel();
  }

  showList(): Promise<void> {
    return this.sidebar.openPage({ page: 'models' });
  }

  addModel(): Promise<void> {
    return this.sidebar.openPage({ page: 'newModel' });
  }

  async changeKey(sessionId: string): Promise<void> {
    const entry = (await this.models.current(sessionId)) ?? this.models.configured()[0];
    return entry ? this.askForKey(formOf(entry.config, entry.id)) : this.addModel();
  }

  async answer(sessionId: string, request: SetUpRequest): Promise<unknown> {
    switch (request.type) {
      case 'overview':
        return this.postOverview(sessionId);
      case 'keyState':
        return this.postKeyState(request.server);
      case 'task':
        return this.run(sessionId, request.task);
      case 'cancel':
        this.awaited = undefined;
        return this.agent('cancelTest');
      case 'pick':
        return this.models.pick(sessionId, this.entry(request.id).config);
      case 'makeDefault':
        return this.models.makeDefault(this.entry(request.id));
      case 'remove':
        return this.removeModel(this.entry(request.id));
      case 'removeKey':
        return this.removeKey(request.server);
      case 'unlock':
        return this.askForKey(formOf(this.discovery.server(request.serverId) ?? {}));
      case 'openSettings':
        return vscode.commands.executeCommand('workbench.action.openSettings', request.setting);
    }
  }

  private askForKey(form: ModelForm): Promise<void> {
    return this.sidebar.openPage({ page: 'key', form });
  }

  private post(news: SetUpNews): void {
    this.sidebar.post({ type: 'setUp', news });
  }

  private async postOverview(sessionId: string): Promise<void> {
    const { models } = this;
    const current = await models.current(sessionId);
    const listed = models.configured().map(async (entry) => ({
      id: entry.id,
      form: formOf(entry.config, entry.id),
      label: entry.label,
      place: placeOf(entry.config),
      extras: extrasOf(entry.config),
      inUse: entry.id === current?.id,
      hasKey: Boolean(await models.keys.get(entry.config)),
    }));
    const [providers, ...rows] = await Promise.all([this.agent('providers'), ...listed]);
    this.post({ type: 'overview', providers, models: rows });
  }

  private async postKeyState(server: ServerAddress): Promise<void> {
    this.post({ type: 'keyState', server, stored: Boolean(await this.models.keys.get(server)) });
  }

  private async run(sessionId: string, task: FormTask): Promise<void> {
    this.awaited = task;
    const outcome = await this.attempt(sessionId, task).catch(
      (error: unknown): Outcome => ({ tone: 'error', text: describeError(error) }),
    );
    this.post({ type: 'outcome', ticket: task.ticket, outcome });
  }

  private async attempt(sessionId: string, task: FormTask): Promise<Outcome> {
    const { models, agent } = this;
    const { kind, form } = task;
    const key = task.key.trim();
    const edited = form.id === undefined ? undefined : this.entry(form.id);
    const config = configOf(form, edited?.config);
    const servers = [config, ...models.configured().map((entry) => entry.config)];
    const stored = await Promise.all(servers.map((server) => models.keys.get(server)));
    const keys = [key, ...stored].flatMap((known) => known || []);
    refuseMisplacedKey(config, edited?.config, keys);
    if (kind === 'save') return this.save(sessionId, config, key, edited);

    const access = await models.accessTo(config, key);
    if (this.awaited !== task) return { tone: 'info', text: 'Canceled.' };
    if (kind === 'test') {
      const answered = await agent('testModel', access);
      return { tone: 'info', text: answered ? 'The model answered.' : 'Canceled.' };
    }
    const list = await agent('listModels', access);
    if ('problem' in list) return { tone: 'error', text: list.message };
    return { tone: 'info', text: `The server lists ${plural(list.names.length, 'model')}.`, names: list.names };
  }

  private async save(sessionId: string, config: ModelConfig, key: string, edited?: ModelEntry): Promise<Outcome> {
    const { models } = this;
    await this.agent('checkModel', await models.accessTo(config, key));
    const stored = await models.keys.get(config);
    const detail = `${placeOf(config)}\n\nEvery model at this address will use the new key.`;
    if (key && stored && key !== stored && !(await confirm('Replace the stored API key?', detail, 'Replace')))
      return { tone: 'info', text: 'Nothing was saved, and the stored key stays.' };
    const moves = edited && (await models.keys.nameOf(edited.config)) !== (await models.keys.nameOf(config));
    const old = moves && !key && !stored ? await models.keys.get(edited.config) : undefined;
    const asked = `${placeOf(config)}\n\nOtherwise the key is not sent there, and is removed unless another model uses it.`;
    const kept =
      key || (old && (await confirm('Use the stored API key at the new address?', asked, 'Use the Key')) && old);
    if (kept) await models.keys.store(config, kept);
    const stranded = moves && (await this.hasKeyToItself(edited));
    await (edited ? models.replace(edited, config) : models.use(sessionId, config));
    if (stranded) await models.keys.remove(edited.config);
    return { tone: 'info', text: 'Saved.', saved: true };
  }

  private async removeKey(server: ServerAddress): Promise<void> {
    const detail = `${placeOf(server)}\n\nEvery model at this address will be left without a key.`;
    if (await confirm('Remove the stored API key?', detail, 'Remove')) await this.models.keys.remove(server);
    await this.postKeyState(server);
  }

  private async removeModel(entry: ModelEntry): Promise<void> {
    const { models } = this;
    const { keys } = models;
    const takesKey = await this.hasKeyToItself(entry);
    const detail =
      placeOf(entry.config) + (takesKey ? '\n\nNo other model uses its API key, which is removed too.' : '');
    if (!(await confirm(`Remove ${entry.label} from the list?`, detail, 'Remove'))) return;
    await models.replace(entry);
    if (takesKey) await keys.remove(entry.config);
    if (models.configured().length === 0) await this.discovery.search();
  }

  private async hasKeyToItself(entry: ModelEntry): Promise<boolean> {
    const { keys } = this.models;
    const others = this.models.configured().filter(({ id }) => id !== entry.id);
    const [own, ...inUse] = await Promise.all([entry, ...others].map(({ config }) => keys.nameOf(config)));
    return !inUse.includes(own) && Boolean(await keys.get(entry.config));
  }

  private entry(id: string): ModelEntry {
    const entry = this.models.configured().find((candidate) => candidate.id === id);
    if (!entry) throw new Error('That model is no longer in the list.');
    return entry;
  }
}

/** Switches a conversation's model in the editor's own picker, which also leads to the set-up page. */
export async function pickModel(models: Models, page: SetUpPage, sessionId: string): Promise<void> {
  if (models.configured().length === 0) return page.addModel();
  const current = await models.current(sessionId);
  const choices = models.configured().map((entry) => ({
    label: `$(${entry.id === current?.id ? 'check' : 'blank'}) ${plain(entry.label)}`,
    description: plain([placeOf(entry.config), extrasOf(entry.config)].filter(Boolean).join(' · ')),
    run: () => models.pick(sessionId, entry.config),
  }));
  const others = [
    { label: '$(add) Add a model…', run: () => page.addModel() },
    { label: '$(key) Set the API key…', run: () => page.changeKey(sessionId) },
    { label: '$(gear) Edit the list…', run: () => page.showList() },
  ];
  await (await vscode.window.showQuickPick([...choices, ...others], { title: 'Holdfast: model' }))?.run();
}
