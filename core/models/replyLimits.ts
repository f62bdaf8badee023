// How large one reply may be, for every protocol. Past a limit the connection is closed and no call of the reply runs.
import { MAX_ARGS_LENGTH } from '../session/parseArgs';

export const MAX_CALLS = 200;
/** Text, reasoning and arguments together. */
export const MAX_REPLY_LENGTH = 64 * 1024 * 1024;
/** One event, line or body. Arguments may come in one, where escaping them again can double their size. */
export const MAX_EVENT_LENGTH = 2 * MAX_ARGS_LENGTH + 65_536;
/** No tool has a longer name, and each piece of a call is stored with its name. */
export const MAX_NAME_LENGTH = 256;

const REASONS = {
  calls: `it had more calls than the limit of ${MAX_CALLS}`,
  reply: 'it was larger than the limit of 64 MB',
  args: "one call's arguments were larger than the limit of 32 MB",
};

/** Thrown to stop reading a reply. Its message is the reason of the `refused` ending. */
export class Oversized extends Error {
  constructor(limit: keyof typeof REASONS) {
    super(REASONS[limit]);
  }
}
