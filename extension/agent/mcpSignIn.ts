// What the agent needs from the editor to sign in to an MCP server.
import * as vscode from 'vscode';
import type { EditorApi } from '../../core/protocol/agent';
import type { Handlers } from '../../core/protocol/rpc';

type SignInApi = Pick<EditorApi, 'mcpSecret' | 'storeMcpSecret' | 'reachableAddress' | 'openInBrowser'>;

export function mcpSignInApi(secrets: vscode.SecretStorage): Handlers<SignInApi> {
  return {
    mcpSecret: async ({ server }) => (await secrets.get(`mcp ${server}`)) ?? null,
    storeMcpSecret: async ({ server, secret }) =>
      secret ? secrets.store(`mcp ${server}`, secret) : secrets.delete(`mcp ${server}`),
    reachableAddress: async ({ address }) => (await vscode.env.asExternalUri(vscode.Uri.parse(address))).toString(true),
    async openInBrowser({ address }) {
      // The editor takes a string too, and passes it on unchanged. A Uri would decode the +, ? and # in its query.
      if (!(await vscode.env.openExternal(address as unknown as vscode.Uri)))
        throw new Error('The page was not opened.');
    },
  };
}
