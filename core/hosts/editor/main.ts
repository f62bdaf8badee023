// The agent process: a language server, so it cannot block the editor and is restarted after a crash.
import { createConnection } from 'vscode-languageserver/node';
import { serveAgent } from './server';

const connection = createConnection(process.stdin, process.stdout);

connection.onInitialize(({ initializationOptions }) => {
  const holdfast = serveAgent(connection, initializationOptions);
  process.once('exit', () => holdfast.abandon());
  return { capabilities: { codeLensProvider: {} } };
});
connection.listen();
