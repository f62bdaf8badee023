// Ollama shows a call only once it has parsed it, and drops or closes one that is cut. Its `logprobs` name each token.
import { type ArgumentReader, argumentReader } from '../dialects/arguments';
import { openingsIn } from '../dialects/openings';
import type { IncomingCall, IncomingReply } from '../incomingReply';
import { type Fields, textOf } from '../json';
import type { ToolSpec } from '../types';

/** Only tags come before a call's opening. One that is further in is text, inside markup that we do not know. */
const MAX_LEAD = 48;
const MAX_OPENING_LENGTH = 256;
/** What Ollama puts for each token of a character that spans several. The real bytes are gone. */
const LOST_CHARACTER = '\uFFFD';

/**
 * Follows one call in the model's own dialect, and shows it as it grows. It never passes on the brace that closes the
 * arguments: they cannot parse, so however the reply ends they cannot run.
 */
export class WithheldCall {
  call: IncomingCall | undefined;
  /** Nothing more is certain, so the preview stays an exact prefix by not growing. */
  lostTrack = false;

  /** The tokens that are not read yet. */
  private held = '';
  /** Present while the model is writing the arguments. */
  private args: ArgumentReader | undefined;

  constructor(
    private readonly reply: IncomingReply,
    private readonly tools: ToolSpec[],
  ) {}

  get isOpen(): boolean {
    return this.args !== undefined;
  }

  /** `shown` is the prose that came with these tokens. Markup that is quoted in prose is no call. */
  follow(tokens: Fields[], shown: string): void {
    const text = tokens.map(({ token }) => textOf(token)).join('');
    if (this.call) this.extend(this.call, text);
    else if (shown) this.held = text.slice(text.includes(shown) ? text.indexOf(shown) + shown.length : 0);
    else if (this.held.length < MAX_OPENING_LENGTH) this.findOpening(text);
  }

  private findOpening(text: string): void {
    this.held += text;
    const [opening] = openingsIn(this.held);
    if (!opening || opening.start > MAX_LEAD) return;
    const tool = this.tools.find(({ name }) => name === opening.name);
    if (!tool) return;
    this.call = this.reply.startCall(tool.name);
    this.reply.addArgs(this.call, '{');
    this.args = argumentReader(opening.dialect, tool);
    this.held = this.held.slice(opening.end);
    this.extend(this.call, '');
  }

  private extend(call: IncomingCall, text: string): void {
    if (this.args) this.held += text;
    while (this.args && this.held) {
      const { length, json, outcome } = this.args.read(this.held);
      const [certain = ''] = json.split(LOST_CHARACTER, 1);
      if (!this.lostTrack) this.reply.addArgs(call, certain);
      this.lostTrack ||= certain !== json;
      this.held = this.held.slice(length);
      if (outcome) this.args = undefined;
      if (length === 0) return;
    }
  }
}
