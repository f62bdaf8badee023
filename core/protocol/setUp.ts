// Finding and setting up models.

export interface FoundServer {
  id: number;
  label: string;
  models: string[];
  /** For an Ollama with no model: the one on offer to download. */
  pullable?: string;
}

export interface PullProgress {
  status: string;
  fraction?: number;
}

/** What the empty sidebar offers while no model is set up. */
export interface Discovered {
  searching: boolean;
  servers: FoundServer[];
  pull?: PullProgress & { failed?: boolean };
}

export interface ProviderInfo {
  name: string;
  label: string;
  defaultUrl?: string;
  hasAddress: boolean;
  hosted: boolean;
}
