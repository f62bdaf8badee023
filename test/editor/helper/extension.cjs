// The tests' own extension. The setting `test.round` gives it orders, and the status bar says when they are done.
const vscode = require('vscode');
const { provideBareView } = require('./bareView.cjs');
const { provideModel } = require('./model.cjs');

const run = vscode.commands.executeCommand;

/** Leaves the window as the next test expects it, with nothing that a user could not do. */
async function tidyUp() {
  await run('holdfast.stop');
  await run('holdfast.newConversation');
  await run('holdfast.restart');
  for (const tab of vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs)) {
    if (tab.isDirty) await revert(tab.input);
  }
  const settings = vscode.workspace.getConfiguration('holdfast');
  for (const name of Object.keys(settings)) {
    if (settings.inspect(name)?.globalValue !== undefined) await settings.update(name, undefined, true);
  }
  await run('workbench.action.closeAllGroups');
  await run('workbench.action.closePanel');
  await run('notifications.clearAll');
}

async function revert({ uri, modified }) {
  await run('vscode.open', uri ?? modified);
  await run('workbench.action.revertAndCloseActiveEditor');
}

exports.activate = () => {
  provideModel();
  provideBareView();
  const status = vscode.window.createStatusBarItem('round');
  let latest;
  async function followOrders() {
    const round = vscode.workspace.getConfiguration().get('test.round');
    if (!round || round === latest) return;
    latest = round;
    if (round.startsWith('after')) await tidyUp();
    status.text = round;
    status.show();
  }
  vscode.workspace.onDidChangeConfiguration(followOrders);
  // An order can be given before this extension is up.
  return followOrders();
};
