import * as vscode from 'vscode';
import { plain } from '../messages';
import { extrasOf, labelOf, placeOf } from './entries';
import type { Models } from './models';
import type { SetUpPage } from './setUpPage';

/** Switches a conversation's model in the editor's own picker, which also leads to the set-up page. */
export async function pickModel(models: Models, page: SetUpPage, sessionId: string): Promise<void> {
  const current = models.current(sessionId);
  if (!current) return page.addModel();
  const choices = models.configured().map((entry) => ({
    label: `$(${entry.id === current.id ? 'check' : 'blank'}) ${plain(labelOf(entry))}`,
    description: plain([placeOf(entry.config), extrasOf(entry.config)].filter(Boolean).join(' · ')),
    run: () => models.pick(sessionId, entry.id),
  }));
  const others = [
    { label: '$(add) Add a model…', run: () => page.addModel() },
    { label: '$(key) Set the API key…', run: () => page.changeKey(sessionId) },
    { label: '$(gear) Edit the list…', run: () => page.showList() },
  ];
  await (await vscode.window.showQuickPick([...choices, ...others], { title: 'Holdfast: model' }))?.run();
}
