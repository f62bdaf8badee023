// Gives the editor a language model, as Copilot would, in workspaces that hold a file named "editor-model".
const { existsSync } = require('node:fs');
const vscode = require('vscode');

const MODEL = { id: 'one', name: 'One', family: 'one', version: '1', maxInputTokens: 50_000, maxOutputTokens: 4_000 };

async function respond(_model, messages, { tools }, progress) {
  // As Copilot's Auto model does.
  if (!messages.at(-1).content.some((part) => part instanceof vscode.LanguageModelTextPart))
    throw new Error('No prompt.');
  const [last] = messages.at(-1).content;
  if (last instanceof vscode.LanguageModelToolResultPart) {
    progress.report(new vscode.LanguageModelTextPart(`I was told: ${last.content[0].value}`));
    // Copilot shows a cut only by leaving out the usage.
    return;
  }
  const { name } = tools.find((tool) => tool.name === 'write_file');
  progress.report(new vscode.LanguageModelToolCallPart('c1', name, { path: 'a.txt', content: last.value }));
  progress.report(vscode.LanguageModelDataPart.json({ prompt_tokens: 900, completion_tokens: 30 }, 'usage'));
}

exports.provideModel = () => {
  const wanted = () => existsSync(`${vscode.workspace.workspaceFolders?.[0].uri.fsPath}/editor-model`);
  vscode.lm.registerLanguageModelChatProvider('scripted', {
    provideLanguageModelChatInformation: () => (wanted() ? [{ ...MODEL, capabilities: { toolCalling: true } }] : []),
    provideLanguageModelChatResponse: respond,
    provideTokenCount: async () => 1,
  });
};
