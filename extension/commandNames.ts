/** Each is registered as `holdfast.<name>`. They stand apart from their code, which is loaded on first use. */
export const COMMAND_NAMES = [
  'focus',
  'stop',
  'accept',
  'reject',
  'continue',
  'showLog',
  'newConversation',
  'showHistory',
  'exportConversation',
  'compact',
  'togglePlanMode',
  'addSelection',
  'showMcpServers',
  'manageTrust',
  'restart',
  'setUpModel',
  'pickModel',
  'setApiKey',
  'startTour',
  'endTour',
  'continueKept',
  'dismissKept',
] as const;

export type CommandName = (typeof COMMAND_NAMES)[number];
