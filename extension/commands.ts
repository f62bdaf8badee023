import type { Holdfast } from './holdfast';

/** Each is registered as `holdfast.<name>`. */
export const COMMANDS = {
  newConversation: (holdfast) => holdfast.newConversation(),
  restart: (holdfast) => holdfast.agent.restart(),
  setUpModel: (holdfast) => holdfast.modelPickers.add(),
  pickModel: (holdfast) => holdfast.modelPickers.pick(),
  setApiKey: (holdfast) => holdfast.modelPickers.changeKey(),
  startTour: (holdfast) => holdfast.startTour(),
  endTour: (holdfast) => holdfast.endTour(),
  async continueKept(holdfast, file: string) {
    await holdfast.sidebar.reveal();
    await holdfast.agent.request('continueKept', { file });
  },
  dismissKept: (holdfast, file: string) => holdfast.agent.request('dismissKept', { file }),
} satisfies Record<string, (holdfast: Holdfast, argument: never) => unknown>;
