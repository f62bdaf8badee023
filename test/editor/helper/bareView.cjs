// The least that a chat sidebar can be: a text box, and a button that has the extension host post its text.
const { request } = require('node:http');
const vscode = require('vscode');

const PAGE = `<textarea aria-label="Message"></textarea><button>Send</button><script>
  const editor = acquireVsCodeApi();
  document.querySelector('button').onclick = () => editor.postMessage(document.querySelector('textarea').value);
</script>`;

function post(content) {
  const [{ baseUrl }] = vscode.workspace.getConfiguration('holdfast').get('models');
  const body = JSON.stringify({ messages: [{ role: 'user', content }], tools: [{}] });
  request(`${baseUrl}/chat/completions`, { method: 'POST' }, (response) => response.resume()).end(body);
}

exports.provideBareView = () =>
  vscode.window.registerWebviewViewProvider('bare.view', {
    resolveWebviewView({ webview }) {
      webview.options = { enableScripts: true };
      webview.html = PAGE;
      webview.onDidReceiveMessage(post);
    },
  });
