export interface McpStatus {
  name: string;
  origin: 'user' | 'workspace';
  state: 'off' | 'needsConsent' | 'needsSignIn' | 'starting' | 'ready' | 'failed';
  /** What it runs or connects to, without secrets. */
  target: string;
  /** The number of its tools, or why it failed. */
  detail: string;
  tools?: { name: string; on: boolean }[];
}

/** Without a `tool`, it switches the whole server. */
export interface McpSwitch {
  name: string;
  tool?: string;
  on: boolean;
}
