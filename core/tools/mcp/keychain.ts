/** What signing in to a server needs from the editor. The command has none. */
export interface Keychain {
  /** From secret storage, by the server's address. */
  read(server: string): Promise<string | null>;
  store(server: string, secret: string): Promise<void>;
  /** The address at which the user's browser reaches a loopback address of this machine. */
  reachable(address: string): Promise<string>;
  openInBrowser(address: string): Promise<void>;
}
