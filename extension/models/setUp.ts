// Picking and adding models through the editor's own pickers. No JSON editing is needed.
import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import type { ModelConfig } from '../../core/models/types';
import type { AgentApi } from '../../core/protocol/agent';
import type { Remote } from '../../core/protocol/rpc';
import type { ProviderInfo } from '../../core/protocol/setUp';
import { plain } from '../messages';
import type { Models } from './models';

export interface SetUp {
  models: Models;
  agent: Remote<AgentApi>;
}

const STEP = { title: 'Holdfast: add a model', ignoreFocusOut: true };

export async function pickModel(setUp: SetUp, sessionId: string): Promise<void> {
  const { models } = setUp;
  const current = JSON.stringify(models.current(sessionId));
  if (!current) return addModel(setUp, sessionId);
  const choices = models.configured().map((config) => ({
    label: `$(${JSON.stringify(config) === current ? 'check' : 'blank'}) ${plain(String(config.model))}`,
    description: [config.provider, config.baseUrl].filter(Boolean).join(' · '),
    run: () => models.use(sessionId, config),
  }));
  const others = [
    { label: '$(add) Add a model…', run: () => addModel(setUp, sessionId) },
    { label: '$(key) Set the API key…', run: () => changeKey(setUp, sessionId) },
    {
      label: '$(gear) Edit the list…',
      run: () => vscode.commands.executeCommand('workbench.action.openSettings', 'holdfast.models'),
    },
  ];
  await (await vscode.window.showQuickPick([...choices, ...others], { title: 'Holdfast: model' }))?.run();
}

export async function addModel(setUp: SetUp, sessionId: string): Promise<void> {
  const providers = await setUp.agent('providers');
  const provider = await vscode.window.showQuickPick(providers, { ...STEP, placeHolder: 'Where does the model run?' });
  const server = provider && (await askForServer(provider));
  if (!server) return;
  const key = provider.hasAddress
    ? await askForKey(provider.label, provider.hosted && provider.name !== 'bedrock')
    : '';
  // An empty answer keeps a key that is already stored for this server.
  const model = key === undefined ? undefined : await askForModel(setUp, server, key || undefined);
  if (!model) return;

  const config = { ...server, model };
  if (!(await passesTest(setUp, config, key || undefined))) return;
  if (key) await setUp.models.storeKey(config, key);
  await setUp.models.use(sessionId, config);
}

export async function changeKey(setUp: SetUp, sessionId: string): Promise<void> {
  const config = setUp.models.current(sessionId);
  if (!config) return addModel(setUp, sessionId);
  const key = await askForKey(config.baseUrl ?? config.provider, false);
  if (key !== undefined) await setUp.models.storeKey(config, key);
}

async function askForServer({ name, defaultUrl, hasAddress, hosted }: ProviderInfo): Promise<ModelConfig | undefined> {
  // Bedrock's address names the region, so it is the one hosted address worth asking for.
  if (!hasAddress || (hosted && defaultUrl && name !== 'bedrock')) return { provider: name, model: '' };
  const baseUrl = await vscode.window.showInputBox({
    ...STEP,
    prompt: 'The address of the server.',
    value: defaultUrl,
    validateInput: (text) => (/^\s*https?:\/\/[^\s/]/i.test(text) ? undefined : 'It starts with http:// or https://'),
  });
  return baseUrl ? { provider: name, baseUrl: baseUrl.trim(), model: '' } : undefined;
}

async function askForKey(server: string, usuallyNeeded: boolean): Promise<string | undefined> {
  const prompt = `The API key for ${server}, kept in the editor's secret storage.${usuallyNeeded ? '' : ' Leave it empty for none.'}`;
  return (await vscode.window.showInputBox({ ...STEP, title: 'Holdfast: API key', prompt, password: true }))?.trim();
}

async function askForModel({ models, agent }: SetUp, server: ModelConfig, key?: string): Promise<string | undefined> {
  const typeName = (why = ''): Thenable<string | undefined> =>
    vscode.window.showInputBox({ ...STEP, prompt: `${why} Type the name of the model.` });
  let names: string[];
  try {
    names = await withProgress('Asking for the models…', agent('listModels', await models.accessTo(server, key)));
  } catch (error) {
    return typeName(plain(describeError(error)));
  }
  const another = '$(edit) Another name…';
  const picked = await vscode.window.showQuickPick([...names, another], { ...STEP, placeHolder: 'Which model?' });
  return picked === another ? typeName() : picked;
}

async function passesTest({ models, agent }: SetUp, config: ModelConfig, key?: string): Promise<boolean> {
  try {
    await withProgress(`Testing ${config.model}…`, agent('testModel', await models.accessTo(config, key)));
    return true;
  } catch (error) {
    // Modal, because a notification would turn links in the server's words into commands.
    const options = { modal: true, detail: describeError(error) };
    return Boolean(await vscode.window.showErrorMessage('The model did not answer.', options, 'Add it anyway'));
  }
}

function withProgress<T>(title: string, work: Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => work);
}
