// Stands in for `vscode` in the fast tests, with only what the extension touches on the way to the agent.
import manifest from '../../package.json';

const disposable = { dispose() {} };
const never = () => disposable;

export class EventEmitter {
  private listeners = new Set();
  event = (listener) => {
    this.listeners.add(listener);
    return { dispose: () => this.listeners.delete(listener) };
  };
  fire(value?) {
    for (const listener of [...this.listeners]) listener(value);
  }
}

const freshState = () => ({
  folders: [],
  foldersChanged: new EventEmitter(),
  configurationChanged: new EventEmitter(),
  userSettings: {},
  workspaceSettings: {},
  commands: new Map(),
  tabs: [],
  documents: [],
  documentChanged: new EventEmitter(),
  /** The file system of proposals, and the provider of read-only texts. */
  files: undefined,
  texts: undefined,
  notifications: [],
  errors: [],
  logged: [],
  /** The modal questions that were asked. */
  questions: [],
  /** What the user answers to a modal question. */
  answer: undefined,
});

/** What a test arranges and looks at. */
export const editor = freshState();
export const resetEditor = () => Object.assign(editor, freshState());

const fileUri = (path) => ({ scheme: 'file', path, fsPath: path });
export const Uri = { file: fileUri, from: (parts) => parts, joinPath: ({ path }, name) => fileUri(`${path}/${name}`) };
export class ThemeColor {}
export const ViewColumn = { Active: -1, Beside: -2 };
export class TabInputTextDiff {
  constructor(readonly modified) {}
}
export const LanguageModelChatMessage = {};
export class TabInputText {}
export const env = { appRoot: '' };
export const languages = { getDiagnostics: () => [], registerCodeLensProvider: never };

function openDiff(uri, options) {
  let text = new TextDecoder().decode(editor.files.contents.get(uri.query));
  const document = {
    uri,
    isDirty: false,
    getText: () => text,
    save: async () => Object.assign(document, { isDirty: false }),
    /** What the user does: replaces a piece of the text. */
    type(piece, replacement) {
      text = text.replace(piece, replacement);
      document.isDirty = true;
      editor.documentChanged.fire({ document });
    },
  };
  editor.documents.push(document);
  editor.tabs.push({ input: new TabInputTextDiff(uri), document, options });
}

export const commands = {
  async executeCommand(name, ...args) {
    if (name === 'vscode.diff') openDiff(args[1], args[3]);
    return editor.commands.get(name)?.(...args);
  },
};

const log = (line) => void editor.logged.push(line);
export const ConfigurationTarget = { Global: 1 };

export const window = {
  state: { focused: true },
  createOutputChannel: () => ({ ...disposable, info: log, warn: log }),
  createTextEditorDecorationType: never,
  onDidChangeVisibleTextEditors: never,
  onDidChangeActiveTextEditor: never,
  onDidChangeTextEditorSelection: never,
  visibleTextEditors: [],
  tabGroups: {
    get all() {
      return [{ tabs: editor.tabs }];
    },
    get activeTabGroup() {
      return { activeTab: editor.tabs[0] };
    },
    async close(closed) {
      if (closed.some(({ document }) => document?.isDirty)) editor.errors.push('The editor asked whether to save.');
      editor.tabs = editor.tabs.filter((tab) => !closed.includes(tab));
    },
  },
  showInformationMessage: async (message) => void editor.notifications.push(message),
  showErrorMessage: async (message) => void editor.errors.push(message),
  async showWarningMessage(question) {
    editor.questions.push(question);
    return editor.answer;
  },
  showQuickPick: async (items) => items.find(({ label }) => label.includes(editor.answer)),
};

export const workspace = {
  isTrusted: true,
  get textDocuments() {
    return editor.documents;
  },
  get workspaceFolders() {
    return editor.folders.map((path) => ({ uri: fileUri(path) }));
  },
  getConfiguration: (section) => ({
    get: (_name, fallback) => fallback,
    async update(name, value) {
      editor.userSettings[`${section}.${name}`] = value;
      editor.configurationChanged.fire({ affectsConfiguration: (asked) => asked === section });
    },
    inspect: (name) => ({
      defaultValue: manifest.contributes.configuration.properties[`${section}.${name}`]?.default,
      globalValue: editor.userSettings[`${section}.${name}`],
      workspaceValue: editor.workspaceSettings[`${section}.${name}`],
    }),
  }),
  onDidChangeWorkspaceFolders: (listener) => editor.foldersChanged.event(listener),
  onDidChangeConfiguration: (listener) => editor.configurationChanged.event(listener),
  onDidGrantWorkspaceTrust: never,
  onWillSaveTextDocument: never,
  onDidSaveTextDocument: never,
  notebookDocuments: [],
  onWillSaveNotebookDocument: never,
  onDidSaveNotebookDocument: never,
  onDidCloseTextDocument: never,
  onDidChangeTextDocument: (listener) => editor.documentChanged.event(listener),
  registerTextDocumentContentProvider: (_scheme, texts) => Object.assign(editor, { texts }) && disposable,
  registerFileSystemProvider: (_scheme, files) => Object.assign(editor, { files }) && disposable,
};

export class Range {
  readonly start;
  constructor(line: number, character: number) {
    this.start = { line, character };
  }
}
