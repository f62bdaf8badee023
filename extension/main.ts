// All of the extension beyond registering. It is a bundle of its own, which activation loads on first use.
import type * as vscode from 'vscode';
import type { CommandName } from './commandNames';
import { COMMANDS } from './commands';
import { Holdfast } from './holdfast';
import { showError } from './messages';
import { receive } from './sidebar/fromSidebar';
import type { Sidebar } from './sidebar/sidebar';

export interface Started {
  attach: Sidebar['attach'];
  run(command: CommandName, argument: never): Promise<void>;
  stop(): Promise<void>;
}

export function start(context: vscode.ExtensionContext): Started {
  const holdfast = new Holdfast(context, receive);
  return {
    attach: (view, early) => holdfast.sidebar.attach(view, early),
    async run(command, argument) {
      try {
        await COMMANDS[command](holdfast, await holdfast.conversations.whenShown(), argument);
      } catch (error) {
        showError(error);
      }
    },
    stop: () => holdfast.agent.stop(),
  };
}
