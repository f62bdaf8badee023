export interface McpStatus {
  name: string;
  origin: 'user' | 'workspace';
  state: 'needsConsent' | 'starting' | 'ready' | 'failed';
  /** What it runs or connects to, without secrets. */
  target: string;
  /** The number of its tools, or why it failed. */
  detail: string;
}
