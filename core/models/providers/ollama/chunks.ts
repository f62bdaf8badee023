import { type ArgumentReader, argumentReader } from '../../dialects/arguments';
import { openingsIn } from '../../dialects/openings';
import { type Fields, fieldsOf, firstCount, listOf, textOf } from '../../json';
import { streamFailure } from '../../net/serverErrors';
import { leftOpen } from '../../reply/ending';
import type { Finish, IncomingCall, IncomingReply } from '../../reply/incomingReply';
import { ThinkTags } from '../../reply/thinkTags';
import type { ToolSpec } from '../../types';

/** Only tags come before a call's opening. One that is further in is text, inside markup that we do not know. */
const MAX_LEAD = 48;
const MAX_OPENING_LENGTH = 256;
/** What Ollama puts for each token of a character that spans several. The real bytes are gone. */
const LOST_CHARACTER = '\uFFFD';
const DONE_REASONS: Record<string, Finish> = { stop: 'stop', length: 'length' };
/** Ollama says `stop` even when the model ends its turn in the middle of a call. `calls` makes that a cut. */
const DONE_REASONS_MID_CALL: Record<string, Finish> = { ...DONE_REASONS, stop: 'calls' };

/** Reads the lines of one reply. */
export class ChunkReader {
  private readonly content: ThinkTags;
  private withheld: WithheldCall;
  /** Lines that told of a token and showed nothing. */
  private silentLines = 0;

  constructor(
    private readonly url: URL,
    private readonly reply: IncomingReply,
    private readonly tools: ToolSpec[],
  ) {
    reply.holdsCallsBack = true;
    this.content = new ThinkTags((type, text) => reply.addProse(type, text));
    this.withheld = new WithheldCall(reply, tools);
  }

  /** Returns true after the last line. */
  read(line: Fields): boolean {
    if (line.error) throw streamFailure(this.url, line);
    const message = fieldsOf(line.message);
    const [thinking, content] = [textOf(message.thinking), textOf(message.content)];
    this.reply.addProse('reasoning', thinking);
    if (content) this.content.push(content);
    this.readTokens(line.logprobs, content || thinking);
    const isLastLine = line.done === true;
    const calls = listOf(message.tool_calls).map((call) => fieldsOf(fieldsOf(call).function));
    for (const call of calls) this.readCall(call, isLastLine && call === calls.at(-1));
    if (isLastLine) this.finish(line);
    return isLastLine;
  }

  flush(): void {
    this.content.flush();
  }

  /** Ends the reply as cut inside a call that was never shown. */
  loseCall(): void {
    this.flush();
    this.reply.lostCall = true;
    this.reply.finishWith('stop', DONE_REASONS_MID_CALL);
  }

  private readTokens(logprobs: unknown, shown: string): void {
    const tokens = listOf(logprobs).map(fieldsOf);
    if (tokens.length === 0) return;
    this.withheld.follow(tokens, shown);
    if (shown) return;
    // A slow model may write a call for minutes, and the idle timer must see that it is working.
    this.reply.pieces++;
    this.silentLines++;
  }

  /** A call that Ollama has parsed. Only these can run. It may have closed the one that ends the reply. */
  private readCall({ name, arguments: given }: Fields, endsReply: boolean): void {
    const { reply, withheld } = this;
    const args = typeof given === 'string' ? given : JSON.stringify(given ?? {});
    const preview = withheld.call?.name === name ? withheld.call : undefined;
    // It came after the last token, so no other call was begun behind it.
    if (endsReply) reply.lostCall = false;
    if (preview && endsReply && withheld.isOpen) {
      if (withheld.lostTrack) reply.replaceArgs(preview, leftOpen(given ?? {}));
      return;
    }
    const call = preview ?? reply.startCall(textOf(name));
    if (args.startsWith(call.args)) reply.addArgs(call, args.slice(call.args.length));
    else reply.replaceArgs(call, args);
    this.withheld = new WithheldCall(reply, this.tools);
  }

  private finish(line: Fields): void {
    const { reply, withheld } = this;
    this.flush();
    // With no preview, a cut call is lost. It shows as tokens beyond the pieces, so silent ones must not count.
    reply.holdsCallsBack = !withheld.call;
    reply.pieces -= this.silentLines;
    reply.finishWith(textOf(line.done_reason) || 'stop', withheld.isOpen ? DONE_REASONS_MID_CALL : DONE_REASONS);
    const [input, output] = [firstCount(line.prompt_eval_count) ?? 0, firstCount(line.eval_count) ?? 0];
    if (input + output > 0) reply.usage = { input, output };
  }
}

// Ollama shows a call only once it has parsed it, and drops or closes one that is cut. Its `logprobs` name each token.

/**
 * Follows one call in the model's own dialect, and shows it as it grows. It never passes on the brace that closes the
 * arguments: they cannot parse, so however the reply ends they cannot run.
 */
class WithheldCall {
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
